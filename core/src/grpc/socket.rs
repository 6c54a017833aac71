//! A TCP stream that gathers writes.

use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};
use tokio::net::TcpStream;

const BUFFER_BYTES: usize = 64 << 10;

/// `h2` flushes after every message. This puts each flush off until neither `h2` nor any other task has more to add.
pub(super) struct Socket {
    stream: BufWriter<TcpStream>,
    batch: Batch,
}

enum Batch {
    /// The last poll added to it.
    Growing,
    /// `h2` has no more, but a task that has yet to run may.
    Open,
    Complete,
}

impl Socket {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufWriter::with_capacity(BUFFER_BYTES, stream), batch: Batch::Complete })
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, out)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.batch = Batch::Growing;
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        match std::mem::replace(&mut self.batch, Batch::Complete) {
            Batch::Growing => {
                self.batch = Batch::Open;
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            // A plain wake would come before the tasks that the program's thread has started, and this comes after them.
            Batch::Open => ready!(pin!(tokio::task::yield_now()).poll(cx)),
            Batch::Complete => {}
        }
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
