//! The guard on every entry point. Errors, panics and warnings return to R as data, because
//! extendr would hand their text to `Rf_error` as a format string.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use extendr_api::prelude::*;
use leakguard_core::metric::CustomMetric;
use leakguard_core::runtime::memory::InputSize;
use leakguard_core::{Context, Error, Result, Warning};
use serde::Serialize;

use crate::callback::{self, Questions};
use crate::from_r::from_r;
use crate::pool::Pool;
use crate::raw::{View, field, items};
use crate::to_r::to_r;
use crate::unwind::{Jump, resumer};
use crate::value::{Value, list};

const POLL_INTERVAL: Duration = Duration::from_millis(40);
const ANSWER_INTERVAL: Duration = Duration::from_micros(50);

/// One call from R.
pub struct Call {
    control: Robj,
    warnings: RefCell<Vec<Warning>>,
    questions: RefCell<Option<Questions>>,
}

impl Call {
    /// Runs core code on a [`Pool`], while R's thread watches for interrupts. rayon's global pool
    /// would hang in a forked child, so parallel core code runs only here.
    pub fn compute<T: Send>(&self, work: impl FnOnce(&Context) -> Result<T> + Send) -> Result<T> {
        let pool = Pool::of(from_r(field(&self.control, "threads"))?)?;
        let context = Context::default();
        let (sender, receiver) = channel();
        let result = pool.threads.in_place_scope(|scope| {
            let context = &context;
            scope.spawn(move |_| drop(sender.send(work(context))));
            // Owned here, so that unwinding frees the workers before it waits for them.
            let questions = self.questions.take();
            let wait = if questions.is_some() { ANSWER_INTERVAL } else { POLL_INTERVAL };
            let mut polled = Instant::now();
            loop {
                match receiver.recv_timeout(wait) {
                    Ok(result) => break result,
                    Err(RecvTimeoutError::Timeout) => {
                        self.attend(context, questions.as_ref(), &mut polled)
                    }
                    Err(cause) => break Err(Error::Internal(cause.to_string())),
                }
            }
        });
        pool.keep();
        self.warnings.borrow_mut().extend(context.into_warnings());
        result
    }

    /// [`Self::compute`], with the result converted for R.
    pub fn run<T>(&self, work: impl FnOnce(&Context) -> Result<T> + Send) -> Result<Value>
    where
        T: Serialize + Send,
    {
        to_r(&self.compute(work)?)
    }

    /// The function that `core()` was given as `custom`, for use within the next [`Self::compute`].
    pub fn custom_metric(&self) -> Option<CustomMetric> {
        field(&self.control, "custom").unless_null()?;
        let (metric, questions) = callback::open();
        self.questions.replace(Some(questions));
        Some(metric)
    }

    /// R's `poll` draws progress, and is where an interrupt or a time limit strikes. Unwinding
    /// waits for the workers, so they are told to stop.
    fn attend(&self, context: &Context, questions: Option<&Questions>, polled: &mut Instant) {
        let attend = AssertUnwindSafe(|| {
            questions.inspect(|questions| questions.answer(field(&self.control, "custom")));
            if polled.elapsed() >= POLL_INTERVAL {
                let (done, total) = context.progress();
                Value::Doubles(vec![done as f64, total as f64])
                    .pass_to(field(&self.control, "poll"));
                *polled = Instant::now();
            }
        });
        if let Err(jump) = catch_unwind(attend) {
            context.stop();
            resume_unwind(jump);
        }
    }
}

pub fn guard(control: Robj, body: impl FnOnce(&Call) -> Result<Value>) -> Robj {
    let call = Call { control, warnings: RefCell::default(), questions: RefCell::default() };
    let reply = AssertUnwindSafe(|| {
        let run = || {
            let threads = from_r(field(&call.control, "threads"))?;
            measure(field(&call.control, "arguments")).afford(threads)?;
            body(&call)
        };
        let result = match catch_unwind(AssertUnwindSafe(run)) {
            Err(jump) if jump.is::<Jump>() => resume_unwind(jump),
            outcome => outcome.unwrap_or_else(|panic| Err(fault(&*panic))),
        };
        let warnings = to_r(&call.warnings.take()).unwrap_or(Value::Null);
        let reply = match result {
            Ok(value) => list!(value = value, warnings = warnings),
            Err(error) => list!(error = to_r(&error).unwrap_or(Value::Null), warnings = warnings),
        };
        reply.into_r()
    });
    catch_unwind(reply).unwrap_or_else(|_| resumer())
}

fn measure(arguments: View) -> InputSize {
    let (mut size, mut pending) = (InputSize::default(), vec![arguments]);
    while let Some(object) = pending.pop() {
        if object.is_list() {
            pending.extend(items(object));
            let n_rows = field(object, "n_rows").unless_null().and_then(|n| from_r(n).ok());
            size.rows = size.rows.max(n_rows.unwrap_or(0));
        } else if object.is_raw() {
            size.stored_bytes += object.len();
        } else {
            size.values += object.len();
            size.longest = size.longest.max(object.len());
        }
    }
    size
}

fn fault(panic: &dyn Any) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    Error::Internal(format!("leakguard has a fault; please report it: {cause}"))
}

/// A panic is reported as an R error, so Rust need not print it too.
#[unsafe(no_mangle)]
pub extern "C" fn leakguard_silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}
