//! Calls a generated monitor through its C interface.

use dejavu_driver::Error;
use dejavu_runtime::c::{self, ABI_VERSION, Bytes, Status, Value};
use dejavu_runtime::pipeline::Input;
use dejavu_runtime::{Binding, Text, Violation};
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::sync::Arc;

type Handle = *mut c_void;

/// The functions of a loaded library, as its header declares them.
pub struct Library {
    new: unsafe extern "C" fn() -> Handle,
    free: unsafe extern "C" fn(Handle),
    on: unsafe extern "C" fn(Handle, Value, *const Value, usize, Value) -> i32,
    violations: unsafe extern "C" fn(Handle, *mut usize) -> *const c::Violation,
    error: unsafe extern "C" fn(Handle) -> *const c_char,
    snapshot: unsafe extern "C" fn(Handle, *mut Bytes) -> i32,
    pub source: String,
    _loaded: libloading::Library,
}

impl Library {
    pub fn load(path: &Path, prefix: &str) -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: the user vouches for the library, as for any module that they import. Once its
        // version is known to be ours, its functions have the types above.
        unsafe {
            let loaded = libloading::Library::new(path)?;
            let version =
                function::<unsafe extern "C" fn() -> u32>(&loaded, prefix, "abi_version")?();
            if version != ABI_VERSION {
                return Err(format!("its interface has version {version}; build it again").into());
            }
            let spec = function::<unsafe extern "C" fn() -> Bytes>(&loaded, prefix, "spec")?();
            Ok(Self {
                new: function(&loaded, prefix, "new")?,
                free: function(&loaded, prefix, "free")?,
                on: function(&loaded, prefix, "on")?,
                violations: function(&loaded, prefix, "violations")?,
                error: function(&loaded, prefix, "error")?,
                snapshot: function(&loaded, prefix, "snapshot")?,
                source: text(spec).into(),
                _loaded: loaded,
            })
        }
    }
}

/// # Safety
/// `F` is the function's type, and is not called after `loaded` is dropped.
unsafe fn function<F: Copy>(
    loaded: &libloading::Library,
    prefix: &str,
    name: &str,
) -> Result<F, libloading::Error> {
    // SAFETY: passed on from the caller.
    Ok(*unsafe { loaded.get::<F>(format!("{prefix}_monitor_{name}").as_bytes()) }?)
}

/// # Safety
/// `data` is null, or leads to `length` elements that outlive the result.
unsafe fn slice<'a, T>(data: *const T, length: usize) -> &'a [T] {
    // SAFETY: passed on from the caller.
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data, length) } }
}

/// # Safety
/// The library has just given out `bytes`.
unsafe fn text(bytes: Bytes) -> Text {
    // SAFETY: passed on from the caller.
    Text::from_utf8_lossy(unsafe { slice(bytes.data, bytes.length) })
}

/// One monitor of a library.
pub struct Compiled {
    library: Arc<Library>,
    handle: Handle,
    is_timed: bool,
    steps: u64,
    violations: Vec<Violation>,
}

// SAFETY: the header lets a monitor move between threads.
unsafe impl Send for Compiled {}

impl Compiled {
    pub fn new(library: Arc<Library>, is_timed: bool) -> Self {
        // SAFETY: it takes no arguments. The other functions accept a null result.
        Self {
            handle: unsafe { (library.new)() },
            library,
            is_timed,
            steps: 0,
            violations: Vec::new(),
        }
    }

    pub fn step(&mut self, event: Input<'_>) -> Result<&[Violation], Error> {
        let values: crate::value::Few<_> = event.values.iter().map(|&it| Value::from(it)).collect();
        let time = if self.is_timed { event.time.to_string() } else { String::new() };
        let (name, time) = (event.name.into(), time.as_str().into());
        // SAFETY: the handle is live, and all text outlives the call.
        let status =
            unsafe { (self.library.on)(self.handle, name, values.as_ptr(), values.len(), time) };
        self.check(status)?;
        self.steps += 1;
        self.violations.clear();
        if status == Status::Violated as i32 {
            self.copy_violations();
        }
        Ok(&self.violations)
    }

    fn copy_violations(&mut self) {
        let mut count = 0;
        // SAFETY: the handle is live, and what it gives out lasts until its next event.
        unsafe {
            let first = (self.library.violations)(self.handle, &raw mut count);
            for found in slice(first, count) {
                let bindings =
                    slice(found.bindings, found.binding_count).iter().map(|it| Binding {
                        variable: text(it.variable),
                        value: (!it.value.data.is_null()).then(|| text(it.value)),
                    });
                let (index, number) = (found.index, self.steps);
                let (property, bindings) = (text(found.property), bindings.collect());
                self.violations.push(Violation { property, index, number, bindings });
            }
        }
    }

    pub fn snapshot(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Bytes::NULL;
        // SAFETY: the handle is live, and the bytes are copied before its next call.
        unsafe {
            self.check((self.library.snapshot)(self.handle, &raw mut bytes))?;
            Ok(slice(bytes.data, bytes.length).into())
        }
    }

    fn check(&self, status: i32) -> Result<(), Error> {
        if status >= 0 {
            return Ok(());
        }
        // SAFETY: the handle is live, and its message is always a C string.
        let cause = unsafe { CStr::from_ptr((self.library.error)(self.handle)) }.to_string_lossy();
        let rejections = [Status::Arity, Status::NotANumber, Status::Time];
        let is_rejection = rejections.iter().any(|&rejection| rejection as i32 == status);
        Err(if is_rejection { Error::bad_event(cause) } else { Error::new(cause) })
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again, and the library is still loaded.
        unsafe { (self.library.free)(self.handle) }
    }
}
