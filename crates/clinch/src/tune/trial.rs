//! Checking and timing one candidate.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use super::outputs::Outputs;
use super::{Candidate, Choice, Rejection, RejectionKind, Tuner};
use crate::launch::ArgList;
use crate::{Arg, Arguments, Error, ErrorKind, Kernel, Launch, Queue, Result};

/// A contender is launched for this long, if that takes from the fewest to the most launches.
const TIMED_FOR: Duration = Duration::from_millis(25);
const FEWEST_LAUNCHES: usize = 5;
const MOST_LAUNCHES: usize = 51;

/// One that takes so many times the best one's time is not worth more than two.
const HOPELESS: u32 = 2;

/// One candidate, built and waiting for its launch. Dropping it leaves the candidate out.
#[must_use]
pub struct Trial<'t> {
    tuner: &'t mut Tuner,
    index: usize,
    choice: Choice,
    checked: Result<Kernel>,
}

type Outcome = Result<Duration, Rejection>;

impl<'t> Trial<'t> {
    pub(super) fn new(
        tuner: &'t mut Tuner,
        index: usize,
        choice: Choice,
        checked: Result<Kernel>,
    ) -> Self {
        tuner.search.start(index);
        Self { tuner, index, choice, checked }
    }

    /// Its macros and group size.
    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// Its checked kernel, for a caller that needs the parameters in order to make the arguments.
    pub fn kernel(&self) -> Result<Kernel> {
        self.checked.clone()
    }

    /// Checks it, compares its output, and times it. A tried group size replaces that of `shape`.
    ///
    /// The arguments are as for [`Kernel::launch`]. Each run starts from what they hold now, and they
    /// hold that again afterwards, which takes a copy of those that the kernel may write.
    ///
    /// A candidate's failure is recorded, and is no error. Errors are a lost device, a full memory,
    /// and arguments that do not suit the first candidate.
    pub fn launch<'a>(
        self,
        shape: impl Into<Launch>,
        args: impl Arguments<'a>,
    ) -> Result<&'t Candidate> {
        let mut list = ArgList::default();
        args.push_to(&mut list);
        self.run(shape.into(), list.contents().0)
    }

    /// As [`launch`](Self::launch), for arguments that are put together at run time.
    pub fn launch_with(
        self,
        shape: impl Into<Launch>,
        args: &mut [Arg<'_>],
    ) -> Result<&'t Candidate> {
        self.run(shape.into(), args)
    }

    /// Records that it is not to be launched, and why. If it did not build, that is the reason.
    pub fn reject(self, reason: impl Display) -> &'t Candidate {
        let rejection = match self.kernel() {
            Ok(_) => Rejection::new(RejectionKind::Skipped, reason),
            Err(error) => Rejection::of(RejectionKind::Build, error),
        };
        self.record(Err(rejection))
    }

    fn record(self, outcome: Outcome) -> &'t Candidate {
        let Self { tuner, index, choice, .. } = self;
        tuner.search.record(index, outcome.as_ref().ok().copied());
        tuner.candidates.push(Candidate { choice, outcome });
        &tuner.candidates[tuner.candidates.len() - 1]
    }

    fn run(mut self, shape: Launch, args: &[Arg<'_>]) -> Result<&'t Candidate> {
        let Ok(checked) = self.kernel() else {
            return Ok(self.reject(""));
        };
        let shape = self.choice.local().map_or(shape, |sides| shape.with_local(sides));
        // An earlier fault of the caller's is not this candidate's.
        self.tuner.device.finish()?;
        let queue = Queue::timed(&self.tuner.device)?;
        let outputs = match Outputs::save(queue.device(), &checked, args) {
            Err(error) if error.kind() == ErrorKind::Argument => {
                let rejection = self.blame(error)?;
                return Ok(self.record(Err(rejection)));
            }
            outputs => outputs?,
        };
        let outcome =
            self.measure(&checked, &Run { queue: &queue, shape, args, outputs: &outputs });
        let restored = outputs.restore(&queue).and_then(|()| queue.finish());
        let outcome = outcome.or_else(|error| self.blame(error).map(Err))?;
        restored.map(|()| self.record(outcome))
    }

    fn measure(&mut self, checked: &Kernel, run: &Run<'_>) -> Result<Outcome> {
        run.once(checked)?;
        let (written, tolerance) = (run.outputs.read()?, self.tuner.tolerance);
        let differs = |words: String| Ok(Err(Rejection::new(RejectionKind::Differs, words)));
        if let Some((first, wanted)) = &self.tuner.reference
            && let Some(words) = run.outputs.compare([&written, wanted], tolerance)
        {
            return differs(format!("{words} with {first}"));
        }
        let timed = self.tuner.timed(&self.choice)?;
        // This launch also warms the driver up.
        run.again(&timed)?;
        if let Some(words) = run.outputs.compare([&run.outputs.read()?, &written], tolerance) {
            return differs(format!("{words} in its first run, which is a sign of a race"));
        }
        self.tuner.reference.get_or_insert((self.choice.clone(), written));

        let best = self.tuner.best().and_then(Candidate::time).unwrap_or(Duration::MAX);
        let (start, mut times) = (Instant::now(), Vec::new());
        loop {
            times.push(run.again(&timed)?);
            times.sort_unstable();
            let is_enough = match (self.tuner.repeat, times.len()) {
                (Some(asked), count) => count >= asked,
                (None, 2..) if times[0] / HOPELESS > best => true,
                (None, ..FEWEST_LAUNCHES) => false,
                (None, count) => count == MOST_LAUNCHES || start.elapsed() >= TIMED_FOR,
            };
            if is_enough {
                return Ok(Ok(times[(times.len() - 1) / 2]));
            }
        }
    }

    /// Gives back an error that is not the candidate's doing.
    fn blame(&self, error: Error) -> Result<Rejection> {
        let kind = match error.kind() {
            _ if self.tuner.is_common_to_all(&error) => return Err(error),
            ErrorKind::Build => RejectionKind::Build,
            ErrorKind::Fault | ErrorKind::Guard => RejectionKind::Fault,
            _ => RejectionKind::Refused,
        };
        Ok(Rejection::of(kind, error))
    }
}

struct Run<'a> {
    queue: &'a Queue,
    shape: Launch,
    args: &'a [Arg<'a>],
    outputs: &'a Outputs<'a>,
}

impl Run<'_> {
    fn once(&self, kernel: &Kernel) -> Result<Duration> {
        let has_names = self.args.iter().any(|arg| arg.name().is_some());
        self.queue.time(|| kernel.on(self.queue).launch_args(&self.shape, self.args, has_names))
    }

    /// Only the first input is known to be safe, and another could also take another time.
    fn again(&self, kernel: &Kernel) -> Result<Duration> {
        self.outputs.restore(self.queue)?;
        self.once(kernel)
    }
}

impl fmt::Debug for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trial").field("choice", &self.choice).finish_non_exhaustive()
    }
}
