//! State that higher layers keep on a context, which need not know their types.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

pub(crate) trait Extension: Any + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe> Extension for T {}

/// At most one value of each type. The list only grows, so reading it takes no lock.
#[derive(Default)]
pub(crate) struct Extensions(OnceLock<(Box<dyn Extension>, Box<Extensions>)>);

impl Extensions {
    /// False if there was nothing to drop.
    pub fn clear(&mut self) -> bool {
        self.0.take().is_some()
    }

    pub fn get_or_init<T: Extension>(&self, init: impl Fn() -> T) -> &T {
        let mut list = self;
        loop {
            let (value, rest) = list.0.get_or_init(|| (Box::new(init()), Box::default()));
            match (&**value as &dyn Any).downcast_ref() {
                Some(value) => return value,
                None => list = rest,
            }
        }
    }
}
