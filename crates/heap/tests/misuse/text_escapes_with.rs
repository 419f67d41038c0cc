use heapfold_heap::Heap;

fn main() {
    let string = Heap::global().alloc("text");
    println!("{}", string.with(|text| text));
}
