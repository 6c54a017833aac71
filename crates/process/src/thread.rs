use crate::Error;

/// Values are walked recursively, and the thread on which Python or Node calls may have little stack left.
const STACK_BYTES: usize = 64 << 20;

/// Does `work` on a new thread with a large stack, and waits for it.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map_err(Error::Thread)?.join().map_err(|_| Error::Panic)
    })
}
