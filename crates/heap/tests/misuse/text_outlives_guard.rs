use heapfold_heap::{Heap, pin};

fn main() {
    let string = Heap::global().alloc("text");
    let guard = pin();
    let text = string.get(&guard);
    drop(guard);
    println!("{text}");
}
