//! The runtime on which the testbed's servers and connections live.
//!
//! Each test has a runtime of its own that ends with it, so whatever tests share cannot live there.

use std::{panic, sync::LazyLock};

use tokio::{
    runtime::{Builder, Runtime},
    task::JoinHandle,
};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().thread_name("testbed").enable_all().build().expect("the testbed's runtime starts")
});

/// A background task, which ends when this is dropped.
pub struct Task<T>(JoinHandle<T>);

impl<T> Task<T> {
    /// Ends the task, and returns once all that it held has been dropped.
    pub async fn cancel(mut self) {
        self.0.abort();
        let _cancelled = (&mut self.0).await;
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> Task<T> {
    Task(RUNTIME.spawn(task))
}

/// Starts a task that nobody waits for, such as the clean-up that a destructor cannot do itself.
pub fn detach(task: impl Future<Output = ()> + Send + 'static) {
    RUNTIME.spawn(task);
}

/// Runs `task` to its end, so that the sockets and tasks it creates outlive the caller's runtime.
pub async fn run<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> T {
    let mut task = spawn(task);
    (&mut task.0).await.unwrap_or_else(|error| panic::resume_unwind(error.into_panic()))
}
