//! Runs the oxc parser on a thread with a large stack.

use std::sync::{LazyLock, mpsc};

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::Parser;
use oxc_span::SourceType;

/// The parser recurses as deeply as the source nests. Only the part of the stack that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// Starting a thread costs more than parsing most files, so one serves them all.
static JOBS: LazyLock<Option<mpsc::Sender<Job>>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    let serve = move || {
        for job in jobs {
            // The caller learns of a panic by getting no answer.
            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)));
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).ok().map(|_| sender)
});

/// Parses a file, and returns the result of `read`. `read` gets `None` if the file has a syntax error.
pub(crate) fn parse(
    source: &str,
    is_ambient: bool,
    read: fn(Option<&Program<'_>>) -> Option<String>,
) -> Option<String> {
    let source = source.to_owned();
    let (answer, answered) = mpsc::channel();
    let job = move || {
        let allocator = Allocator::default();
        let kind = if is_ambient { SourceType::d_ts() } else { SourceType::ts() };
        let parsed = Parser::new(&allocator, &source, kind).parse();
        drop(answer.send(read((!parsed.panicked && parsed.errors.is_empty()).then_some(&parsed.program))));
    };
    JOBS.as_ref()?.send(Box::new(job)).ok()?;
    answered.recv().ok()?
}
