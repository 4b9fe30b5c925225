//! The N-API door. It only converts and delegates, and every export catches panics.
//! `lib/addon.js` describes the same exports for JavaScript.

mod library;
mod recorder;
mod web;

use std::fmt::Display;
use std::marker::PhantomData;

use napi::bindgen_prelude::FromNapiValue;
use napi::{Error, Result, check_status, sys};

use crate::recorder::Text;

/// A JavaScript string, lone surrogates included, which stays in the engine until it is copied to
/// its place. It lasts for one call. napi's own type would cost an allocation and a second copy.
#[derive(Clone, Copy)]
pub struct Units<'call> {
    env: sys::napi_env,
    value: sys::napi_value,
    length: usize,
    call: PhantomData<&'call ()>,
}

impl FromNapiValue for Units<'_> {
    #[inline]
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        let (no_buffer, mut length) = (std::ptr::null_mut(), 0);
        // SAFETY: the caller vouches for `env` and `value`. Only the length is written.
        let status =
            unsafe { sys::napi_get_value_string_utf16(env, value, no_buffer, 0, &mut length) };
        check_status!(status, "expected a string")?;
        Ok(Self {
            env,
            value,
            length,
            call: PhantomData,
        })
    }
}

impl Text for Units<'_> {
    #[inline]
    fn units(&self) -> usize {
        self.length
    }

    #[inline]
    fn append_to(&self, out: &mut Vec<u16>) {
        let (room, mut written) = (self.length + 1, 0);
        out.reserve(room);
        let end = out.spare_capacity_mut().as_mut_ptr().cast();
        // SAFETY: the call that lent `env` and `value` is still running. There is room for the
        // string and a terminator, and `written` counts the units before that.
        unsafe {
            sys::napi_get_value_string_utf16(self.env, self.value, end, room, &mut written);
            assert_eq!(written, self.length, "the engine copies a string whole");
            out.set_len(out.len() + written);
        }
    }
}

/// The two halves of what `lib/encode.js` makes, as one list.
fn json<'call>(text: Units<'call>, strings: Option<Vec<Units<'call>>>) -> Vec<Units<'call>> {
    let mut texts = strings.unwrap_or_default();
    texts.insert(0, text);
    texts
}

fn js_error(cause: impl Display) -> Error {
    Error::from_reason(cause.to_string())
}
