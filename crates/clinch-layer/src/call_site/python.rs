//! The line of Python that a call comes from. Its native frames would only name the interpreter.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

type Object = *mut c_void;

/// The interpreter's functions, from version 3.9 on.
struct Python {
    running_thread: unsafe extern "C" fn() -> Object,
    this_thread: unsafe extern "C" fn() -> Object,
    frame: unsafe extern "C" fn(Object) -> Object,
    back: unsafe extern "C" fn(Object) -> Object,
    code: unsafe extern "C" fn(Object) -> Object,
    line: unsafe extern "C" fn(Object) -> c_int,
    attribute: unsafe extern "C" fn(Object, *const c_char) -> Object,
    encode: unsafe extern "C" fn(Object) -> Object,
    bytes: unsafe extern "C" fn(Object) -> *const c_char,
    release: unsafe extern "C" fn(Object),
}

/// `F` must be the function's type.
unsafe fn find<F>(name: &CStr) -> Option<F> {
    // SAFETY: the caller's condition.
    unsafe { crate::driver::function(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())) }
}

// SAFETY: the types are those of Python's headers.
static PYTHON: LazyLock<Option<Python>> = LazyLock::new(|| unsafe {
    Some(Python {
        running_thread: find(c"PyThreadState_GetUnchecked")
            .or_else(|| find(c"_PyThreadState_UncheckedGet"))?,
        this_thread: find(c"PyGILState_GetThisThreadState")?,
        frame: find(c"PyThreadState_GetFrame")?,
        back: find(c"PyFrame_GetBack")?,
        code: find(c"PyFrame_GetCode")?,
        line: find(c"PyFrame_GetLineNumber")?,
        attribute: find(c"PyObject_GetAttrString")?,
        encode: find(c"PyUnicode_EncodeFSDefault")?,
        bytes: find(c"PyBytes_AsString")?,
        release: find(c"Py_DecRef")?,
    })
});

/// The innermost line that is neither an installed package's nor generated, or else the outermost.
/// `None` unless this thread is running Python and holds its lock.
pub(super) fn current_line() -> Option<(String, u32)> {
    let python = PYTHON.as_ref()?;
    // SAFETY: nothing but the first two functions is called without the interpreter's lock. Each new
    // reference is released once, and `Py_DecRef` takes null.
    unsafe {
        let thread = (python.running_thread)();
        if thread.is_null() || thread != (python.this_thread)() {
            return None;
        }
        let (mut frame, mut found) = ((python.frame)(thread), None);
        while !frame.is_null() {
            let code = (python.code)(frame);
            let name = (python.attribute)(code, c"co_filename".as_ptr());
            let encoded = name.as_mut().map_or(name, |name| (python.encode)(name));
            let file = encoded.as_mut().map(|bytes| CStr::from_ptr((python.bytes)(bytes)));
            let file = file.unwrap_or_default().to_string_lossy().into_owned();
            let is_own = !file.starts_with('<') && !file.contains("-packages/");
            found = Some((file, (python.line)(frame) as u32));
            let next = if is_own { std::ptr::null_mut() } else { (python.back)(frame) };
            [encoded, name, code, frame].into_iter().for_each(|object| (python.release)(object));
            frame = next;
        }
        found
    }
}
