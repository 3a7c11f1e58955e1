//! All of the `unsafe` code: reading the caller's pointers, and exporting the symbols.
//!
//! Each function relies on what the header asks of the caller: a pointer is null, or leads to as
//! much readable memory as its length or its zero byte says, which does not change during the call.

use super::handle::{Failure, Handle};
use super::types::{Status, Value};
use crate::pipeline::Input;
use crate::snapshot::Persist;
use crate::{Monitor, Time};
use smallvec::SmallVec;
use std::ffi::CStr;

/// Exports a monitor's C functions, with names that start with `prefix`.
#[macro_export]
macro_rules! export_to_c {
    (
        monitor: $monitor:ty,
        prefix: $prefix:literal,
        events: [$($name:literal => $event:expr, ($($value:ident),*) $(at $time:ident)?;)*],
        spec: [$($line:literal,)*],
    ) => {
        use $crate::c::{Bytes, Status, Value, Violation};
        type Handle = $crate::c::Handle<$monitor>;

        $crate::export_to_c! { @functions $prefix
            "identity" () -> *const u8 { concat!("dejavu-monitor-prefix=", $prefix, "\0").as_ptr() }
            "abi_version" () -> u32 { $crate::c::ABI_VERSION }
            "spec" () -> Bytes { Bytes::before_zero(concat!($($line,)* "\0").as_bytes()) }
            "new" () -> Option<Box<Handle>> { Handle::new(|| Some(<$monitor>::default())) }
            "clone" (handle: Option<&Handle>) -> Option<Box<Handle>> { Handle::copy(handle) }
            "free" (handle: Option<Box<Handle>>) -> () { Handle::free(handle) }
            "error" (handle: Option<&Handle>) -> *const u8 { Handle::error(handle) }
            "violations" (handle: Option<&Handle>, count: Option<&mut usize>) -> *const Violation {
                Handle::violations(handle, count)
            }
            "snapshot" (handle: Option<&mut Handle>, out: Option<&mut Bytes>) -> Status {
                Handle::snapshot(handle, out)
            }
            "restore" (handle: Option<&mut Handle>, data: *const u8, length: usize) -> Status {
                // SAFETY: the caller keeps to the header.
                unsafe { $crate::c::restore(handle, data, length) }
            }
            "on" (
                handle: Option<&mut Handle>,
                name: Value,
                values: *const Value,
                count: usize,
                time: Value
            ) -> Status {
                // SAFETY: the caller keeps to the header.
                unsafe { $crate::c::on(handle, name, values, count, time) }
            }
            $($name (handle: Option<&mut Handle> $(, $value: Value)* $(, $time: Value)?) -> Status {
                let time = None$(.or(Some($time)))?;
                // SAFETY: the caller keeps to the header.
                unsafe { $crate::c::on_event(handle, $event, [$($value),*], time) }
            })*
        }
    };
    (@functions $prefix:literal $($name:literal $parameters:tt -> $result:ty $body:block)*) => {
        $(const _: () = {
            #[unsafe(export_name = concat!($prefix, "_monitor_", $name))]
            unsafe extern "C" fn exported $parameters -> $result $body
        };)*
    };
}

/// An event by its position in the spec.
///
/// # Safety
/// The values keep to the header.
#[inline]
pub unsafe fn on_event<M: Monitor, const N: usize>(
    handle: Option<&mut Handle<M>>,
    index: Option<usize>,
    values: [Value; N],
    time: Option<Value>,
) -> Status {
    Handle::call(handle, |call| {
        let mut read = [const { None }; N];
        for (read, value) in read.iter_mut().zip(values) {
            // SAFETY: passed on from the caller.
            *read = Some(unsafe { read_value(value) }?);
        }
        // SAFETY: passed on from the caller.
        let time = unsafe { read_time(time) }?;
        let values = &read.each_ref().map(|value| value.as_deref().unwrap_or_default());
        call.step(Input { name: "", index, values, time })
    })
}

/// An event by its name.
///
/// # Safety
/// `values` leads to `count` values, and all values keep to the header.
pub unsafe fn on<M: Monitor>(
    handle: Option<&mut Handle<M>>,
    name: Value,
    values: *const Value,
    count: usize,
    time: Value,
) -> Status {
    Handle::call(handle, |call| {
        // SAFETY: passed on from the caller.
        let (name, values, time) = unsafe {
            let values = slice(values, count)?.iter().map(|&value| read_value(value));
            let values = values.collect::<Result<SmallVec<[_; 8]>, _>>()?;
            (read_text(name)?, values, read_time(call.is_timed.then_some(time))?)
        };
        let values: SmallVec<[_; 8]> = values.iter().map(|value| &**value).collect();
        let input = call.stepper.look_up(name, &values, time);
        call.step(input)
    })
}

/// Takes up a snapshot.
///
/// # Safety
/// `data` is null, or leads to `length` bytes.
pub unsafe fn restore<M: Monitor>(
    handle: Option<&mut Handle<M>>,
    data: *const u8,
    length: usize,
) -> Status {
    Handle::call(handle, |call| {
        // SAFETY: passed on from the caller.
        let bytes = unsafe { slice(data, length) }?;
        let stepper = call.stepper;
        stepper.monitor.restore(bytes).map_err(|cause| Failure::new(Status::Snapshot, cause))?;
        stepper.follow_monitor();
        Ok(Status::Ok)
    })
}

#[inline]
unsafe fn read_value<'a>(value: Value) -> Result<crate::Value<'a>, Failure> {
    match value.kind {
        Value::SIGNED => Ok(value.number.cast_signed().into()),
        Value::UNSIGNED => Ok(value.number.into()),
        // SAFETY: passed on from the caller.
        _ => Ok(unsafe { read_text(value) }?.into()),
    }
}

#[inline]
unsafe fn read_time(time: Option<Value>) -> Result<Time, Failure> {
    let Some(time) = time else { return Ok(Time::ZERO) };
    match time.kind {
        Value::SIGNED => Ok(time.number.cast_signed().into()),
        Value::UNSIGNED => Ok(time.number.into()),
        // SAFETY: passed on from the caller.
        _ => unsafe { read_text(time) }?.parse().map_err(|cause| Failure::new(Status::Time, cause)),
    }
}

#[inline]
unsafe fn read_text<'a>(Value { kind, text, number }: Value) -> Result<&'a str, Failure> {
    let bytes = match kind {
        Value::STRING if text.is_null() => return Err(null()),
        // SAFETY: it is not null, so it ends with a zero byte.
        Value::STRING => unsafe { CStr::from_ptr(text.cast()) }.to_bytes(),
        // SAFETY: passed on from the caller.
        Value::TEXT => unsafe { slice(text, number.try_into().unwrap_or(usize::MAX)) }?,
        _ => return Err(Failure::new(Status::BadValue, "a value is of the wrong kind")),
    };
    str::from_utf8(bytes).map_err(|cause| Failure::new(Status::Utf8, cause))
}

/// An empty slice may be null, as an empty `std::string_view` is.
#[inline]
unsafe fn slice<'a, T>(data: *const T, length: usize) -> Result<&'a [T], Failure> {
    match length {
        0 => Ok(&[]),
        _ if data.is_null() => Err(null()),
        _ if length > isize::MAX as usize / size_of::<T>() => {
            Err(Failure::new(Status::BadValue, "a length is greater than any memory"))
        }
        // SAFETY: it is not null, so it leads to `length` elements.
        _ => Ok(unsafe { std::slice::from_raw_parts(data, length) }),
    }
}

fn null() -> Failure {
    Failure::new(Status::Null, "an argument is a null pointer")
}
