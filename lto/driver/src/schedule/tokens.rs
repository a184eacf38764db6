//! The client side of the jobserver of make, ninja and cargo.
//!
//! A process may run one thread; each further one needs a token. The link takes the tokens that are free when it
//! starts, for all of its phases. Code generation also takes those that come free while it runs.

use super::guardian::Guardian;
use jobserver::{Acquired, Client, HelperThread};

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// A token that looked free may go to another job first.
const RACE_WAIT: Duration = Duration::from_millis(20);

pub struct Tokens {
    client: Client,
    held: Mutex<Vec<Token>>,
    /// It starts with the first order.
    guardian: OnceLock<Arc<Mutex<Guardian>>>,
}

/// Dropping it returns it, and so does the end of the process.
pub struct Token {
    _acquired: Acquired,
    guardian: Arc<Mutex<Guardian>>,
}

impl Token {
    fn new(acquired: Acquired, guardian: Arc<Mutex<Guardian>>) -> Self {
        guardian.lock().unwrap_or_else(PoisonError::into_inner).add(1);
        Self { _acquired: acquired, guardian }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.guardian.lock().unwrap_or_else(PoisonError::into_inner).add(-1);
    }
}

/// Tokens on order. Dropping it cancels those that have not come.
pub struct Order {
    arrivals: Receiver<Token>,
    _reader: HelperThread,
}

impl Tokens {
    /// `None` if no jobserver is within reach. Call it before opening any file.
    pub fn from_environment() -> Option<Self> {
        // SAFETY: the descriptors that the environment names are checked to be open pipes, and so cannot be files
        // that this process opened for itself.
        let client = unsafe { Client::from_env_ext(true) }.client.ok()?;
        Some(Self { client, held: Mutex::default(), guardian: OnceLock::new() })
    }

    /// Takes at most `wanted` tokens that are free now, until `self` is dropped. Returns how many.
    pub fn hold_free(&self, wanted: usize) -> usize {
        let count = self.client.available().unwrap_or(0).min(wanted);
        let Some(order) = self.order(count) else { return 0 };
        let Ok(mut held) = self.held.lock() else { return 0 };
        for _ in 0..count {
            let Some(token) = order.next(RACE_WAIT) else { break };
            held.push(token);
        }
        held.len()
    }

    pub fn order(&self, count: usize) -> Option<Order> {
        if count == 0 {
            return None;
        }
        let guardian = self.guardian.get_or_init(|| Arc::new(Mutex::new(Guardian::start(&self.client)))).clone();
        let (sender, arrivals) = mpsc::channel();
        let deliver = move |token: std::io::Result<Acquired>| {
            if let Ok(token) = token {
                // A token that nobody waits for any more is dropped, which returns it.
                let _ = sender.send(Token::new(token, guardian.clone()));
            }
        };
        let reader = self.client.clone().into_helper_thread(deliver).ok()?;
        for _ in 0..count {
            reader.request_token();
        }
        Some(Order { arrivals, _reader: reader })
    }
}

impl Order {
    pub fn next(&self, wait: Duration) -> Option<Token> {
        self.arrivals.recv_timeout(wait).ok()
    }
}
