//! The N-API door. It only converts and delegates, and every export catches panics.
//! `lib/addon.js` describes the same exports for JavaScript.

mod library;
mod recorder;

use std::fmt::Display;

use napi::bindgen_prelude::FromNapiValue;
use napi::{Error, Result, check_status, sys};

use crate::recorder::{Json, Token};

/// A JavaScript string, lone surrogates included. napi's own type would cost a second copy, since
/// it does not give up its vector.
pub struct Units(Token);

impl FromNapiValue for Units {
    #[inline]
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        let mut length = 0;
        // SAFETY: the caller vouches for `env` and `value`. With a null buffer only the length is
        // written. The second call is told the buffer's capacity, and reports how many units it
        // wrote before the terminator.
        unsafe {
            let status =
                sys::napi_get_value_string_utf16(env, value, std::ptr::null_mut(), 0, &mut length);
            check_status!(status, "expected a string")?;
            let mut units = Token::with_capacity(length + 1);
            let buffer = units.as_mut_ptr();
            let status =
                sys::napi_get_value_string_utf16(env, value, buffer, length + 1, &mut length);
            check_status!(status, "expected a string")?;
            units.set_len(length);
            Ok(Self(units))
        }
    }
}

/// The two halves of what `lib/encode.js` makes.
fn json(text: Units, strings: Option<Vec<Units>>) -> Json {
    Json {
        text: text.0.into_vec(),
        strings: (strings.into_iter().flatten())
            .map(|it| it.0.into_vec())
            .collect(),
    }
}

fn js_error(cause: impl Display) -> Error {
    Error::from_reason(cause.to_string())
}
