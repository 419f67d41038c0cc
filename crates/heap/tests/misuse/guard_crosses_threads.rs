use heapfold_heap::pin;

fn main() {
    send(pin());
}

fn send(_: impl Send) {
}
