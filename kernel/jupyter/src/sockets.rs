//! The five sockets, each served by a task of its own so that a stalled one holds up no other.

use std::error::Error;
use std::path::Path;
use std::sync::mpsc as blocking;
use std::time::Duration;

use jupyter_protocol::{ConnectionInfo, JupyterMessage};
use jupyter_zmq_client::{
    self as client, KernelHeartbeatConnection, KernelIoPubXPubConnection, RawMessage, RouterRecvConnection,
    RouterSendConnection,
};
use serde_json::json;
use session::{Interrupt, Session};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};
use zeromq::{SocketRecv, SocketSend};

use crate::message::{Request, kernel_info, shutdown_reply};
use crate::process::{parent_death, watch_signals};
use crate::shell::{Job, Shell};

/// How long requests wait for a client to subscribe to their output. One that never does is still answered.
const SUBSCRIBER_PATIENCE: Duration = Duration::from_secs(2);
/// A reply is lost if the process ends right after sending it.
const LINGER: Duration = Duration::from_millis(50);
/// How long a running cell has to stop, and the session to clean up, when the kernel is told to end.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(4);
const QUEUE_LENGTH: usize = 20_000;
/// A socket that fails is left alone for this long, so that it cannot keep the thread busy.
const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// Drawing a view recurses as deep as the user's code nests.
const CELL_STACK_BYTES: usize = 64 << 20;

/// The queue in front of a socket. When a client stops reading, it fills and then drops messages, as
/// ZeroMQ's own would.
#[derive(Clone)]
pub struct Outbox(mpsc::Sender<JupyterMessage>);

impl Outbox {
    fn new() -> (Outbox, mpsc::Receiver<JupyterMessage>) {
        let (sender, receiver) = mpsc::channel(QUEUE_LENGTH);
        (Outbox(sender), receiver)
    }

    pub fn send(&self, message: JupyterMessage) {
        self.0.try_send(message).ok();
    }
}

/// Runs a kernel on the ports in `connection_file` until it is shut down or its client dies.
pub fn serve(
    connection_file: &Path,
    new_session: impl FnOnce(Interrupt) -> Session + Send + 'static,
) -> Result<(), Box<dyn Error>> {
    let connection: ConnectionInfo = serde_json::from_slice(&std::fs::read(connection_file)?)?;
    if !connection.key.is_empty() && connection.signature_scheme != "hmac-sha256" {
        return Err(format!(
            "only hmac-sha256 signatures are supported, not {}",
            connection.signature_scheme
        )
        .into());
    }
    // On the multi-threaded runtime the sockets now and then miss a client that reconnects quickly.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(run(connection, new_session))
}

async fn run(
    connection: ConnectionInfo,
    new_session: impl FnOnce(Interrupt) -> Session + Send + 'static,
) -> Result<(), Box<dyn Error>> {
    let interrupt = Interrupt::default();
    let told_to_end = watch_signals(interrupt.clone())?;

    let id = uuid::Uuid::new_v4().to_string();
    let (shell_writer, shell_reader) =
        client::create_kernel_shell_connection(&connection, &id).await?.split();
    let (control_writer, control_reader) =
        client::create_kernel_control_connection(&connection, &id).await?.split();
    let iopub_socket = client::create_kernel_iopub_xpub_connection(&connection, &id).await?;
    // No cell asks for input, but clients expect to be able to connect.
    let _stdin = client::create_kernel_stdin_connection(&connection, &id).await?;
    tokio::spawn(echo(client::create_kernel_heartbeat_connection(&connection).await?));

    let (iopub, broadcasts) = Outbox::new();
    let (subscribed, first_subscription) = oneshot::channel();
    tokio::spawn(publish(iopub_socket, broadcasts, subscribed));

    let (jobs, job_queue) = blocking::channel();
    let (finished, shell_finished) = oneshot::channel::<()>();
    let (replies, cell_interrupt, cell_iopub) = (outbox_for(shell_writer), interrupt.clone(), iopub.clone());
    std::thread::Builder::new().name("cells".into()).stack_size(CELL_STACK_BYTES).spawn(move || {
        let session = new_session(cell_interrupt.clone());
        Shell::new(session, cell_interrupt, cell_iopub, replies).serve(job_queue);
        drop(finished);
    })?;
    tokio::spawn(forward(shell_reader, first_subscription, jobs.clone()));

    tokio::pin!(shell_finished);
    let shell_is_running = tokio::select! {
        () = control(control_reader, outbox_for(control_writer), iopub, &interrupt) => true,
        () = told_to_end => true,
        () = parent_death() => true,
        _ = &mut shell_finished => false,
    };
    if shell_is_running {
        interrupt.raise_for_good();
        jobs.send(Job::Stop).ok();
        timeout(SHUTDOWN_PATIENCE, shell_finished).await.ok();
    }
    sleep(LINGER).await;
    Ok(())
}

/// The next well-formed, correctly signed request. Anything else is dropped.
async fn receive(connection: &mut RouterRecvConnection) -> Request {
    loop {
        let Ok(frames) = connection.socket.recv().await else {
            sleep(RETRY_PAUSE).await;
            continue;
        };
        match RawMessage::from_multipart(frames, &connection.mac).map(Request::parse) {
            Ok(Some(request)) => return request,
            Ok(None) => eprintln!("cutaway: ignored a message with an unreadable header"),
            Err(error) => eprintln!("cutaway: ignored a message: {error}"),
        }
    }
}

fn outbox_for(mut connection: RouterSendConnection) -> Outbox {
    let (outbox, mut queue) = Outbox::new();
    tokio::spawn(async move {
        while let Some(message) = queue.recv().await {
            // The client that asked may have gone since.
            connection.send(message).await.ok();
        }
    });
    outbox
}

async fn forward(
    mut connection: RouterRecvConnection,
    first_subscription: oneshot::Receiver<()>,
    jobs: blocking::Sender<Job>,
) {
    timeout(SUBSCRIBER_PATIENCE, first_subscription).await.ok();
    while jobs.send(Job::Answer(Box::new(receive(&mut connection).await))).is_ok() {}
}

async fn publish(
    mut connection: KernelIoPubXPubConnection,
    mut queue: mpsc::Receiver<JupyterMessage>,
    subscribed: oneshot::Sender<()>,
) {
    let mut subscribed = Some(subscribed);
    loop {
        tokio::select! {
            // A subscription takes effect only once it has been read, so those come first.
            biased;
            event = connection.recv_subscription() => {
                if event.is_ok() && let Some(subscribed) = subscribed.take() {
                    subscribed.send(()).ok();
                }
            }
            message = queue.recv() => match message {
                Some(message) => drop(connection.send(message).await),
                None => return,
            },
        }
    }
}

async fn echo(mut heartbeat: KernelHeartbeatConnection) {
    loop {
        match heartbeat.socket.recv().await {
            Ok(ping) => drop(heartbeat.socket.send(ping).await),
            Err(_) => sleep(RETRY_PAUSE).await,
        }
    }
}

/// Answers the requests that must not wait behind a cell. Returns when asked to shut down.
async fn control(
    mut connection: RouterRecvConnection,
    replies: Outbox,
    iopub: Outbox,
    interrupt: &Interrupt,
) {
    loop {
        let request = receive(&mut connection).await;
        match request.kind() {
            "kernel_info_request" => {
                iopub.send(request.status("busy"));
                replies.send(request.reply(kernel_info()));
                iopub.send(request.status("idle"));
            }
            "interrupt_request" => {
                interrupt.raise();
                replies.send(request.reply(json!({ "status": "ok" })));
            }
            "shutdown_request" => return replies.send(request.reply(shutdown_reply(&request))),
            _ => {}
        }
    }
}
