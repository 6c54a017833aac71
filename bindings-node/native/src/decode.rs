//! Parses the text that `encoder.ts` writes. Text is about as fast as reading objects through Node-API, and lets the
//! TypeScript side pause after any value.

use std::char::DecodeUtf16Error;

use ferrule_core::input::{Direct, Fields, Input, Loss, Output, Refusal, ResourceId};

/// Reads a list. If the encoder stopped early at a value that it can't send, the remaining items are absent.
pub fn parts<const N: usize>(units: &[u16]) -> napi::Result<[Input; N]> {
    let bug = || crate::thrown("Ferrule can't decode a value that it encoded; this is a bug in Ferrule");
    let list = Reader { rest: units }.value().ok_or_else(bug)?;
    let mut items = if let Input::List(items) = list { items } else { Vec::new() }.into_iter();
    Ok(std::array::from_fn(|_| items.next().unwrap_or_default()))
}

/// The fields of a map, or of an output of one. Each field of a secret map is secret.
pub fn fields(input: Input) -> Fields {
    match input {
        Input::Map(fields) => fields,
        Input::Output(output) => {
            let inner = output.value.map(fields).unwrap_or_default().into_iter();
            inner
                .map(|(name, value)| (name, if output.secret { Input::secret(value) } else { value }))
                .collect()
        }
        _ => Fields::new(),
    }
}

/// The text of a string value, or an empty string for any other value.
pub fn text(input: Input) -> String {
    match input {
        Input::String(text) => text,
        Input::Output(output) => output.value.map(text).unwrap_or_default(),
        _ => String::new(),
    }
}

struct Reader<'a> {
    rest: &'a [u16],
}

impl Reader<'_> {
    fn tag(&mut self) -> Option<u8> {
        u8::try_from(*self.rest.split_off_first()?).ok()
    }

    fn skip(&mut self, tag: u8) -> bool {
        self.rest.first() == Some(&tag.into()) && self.tag().is_some()
    }

    /// Reads a decimal number and the one character that ends it.
    fn count(&mut self) -> Option<u32> {
        let mut count = 0u32;
        while let digit @ b'0'..=b'9' = self.tag()? {
            count = count.checked_mul(10)?.checked_add((digit - b'0').into())?;
        }
        Some(count)
    }

    fn number(&mut self) -> Option<f64> {
        let length = self.rest.iter().position(|unit| *unit == u16::from(b';'))?;
        let number = self.take(length)?.0.parse().ok();
        self.tag().and(number)
    }

    /// Reads `length` UTF-16 code units. The official SDK drops a leading surrogate that has no partner. For any other
    /// lone surrogate it writes invalid UTF-8, which the engine refuses.
    fn take(&mut self, length: usize) -> Option<(String, SurrogateLoss)> {
        let units = self.rest.split_off(..length)?;
        if units.iter().fold(0, |all, unit| all | unit) < 0x80 {
            let bytes = units.iter().map(|unit| *unit as u8).collect();
            return Some((String::from_utf8(bytes).ok()?, SurrogateLoss::None));
        }
        let is_leading = |unit: u16| (0xD800..0xDC00).contains(&unit);
        let mut loss =
            if is_leading(*units.last()?) { SurrogateLoss::Unsendable } else { SurrogateLoss::None };
        let keep = |decoded: Result<char, DecodeUtf16Error>| {
            let kind =
                |lone| if is_leading(lone) { SurrogateLoss::Dropped } else { SurrogateLoss::Unsendable };
            decoded.inspect_err(|error| loss = loss.max(kind(error.unpaired_surrogate()))).ok()
        };
        let text = char::decode_utf16(units.iter().copied()).filter_map(keep).collect();
        Some((text, loss))
    }

    fn string(&mut self) -> Option<(String, SurrogateLoss)> {
        let length = self.count()?;
        self.take(length as usize)
    }

    fn key(&mut self) -> Option<(String, SurrogateLoss)> {
        self.skip(b's').then(|| self.string())?
    }

    fn fields(&mut self) -> Option<Fields> {
        let mut fields = Fields::new();
        while !self.skip(b'}') {
            let (name, loss) = self.key()?;
            fields.push((name, loss.mark(self.value()?)));
        }
        Some(fields)
    }

    fn output(&mut self, secret: bool) -> Option<Input> {
        let mut dependencies = Vec::new();
        while self.skip(b'd') {
            dependencies.push(ResourceId(self.count()?));
        }
        let value = if self.skip(b'?') { None } else { Some(self.value()?) };
        Some(Input::Output(Box::new(Output { value, secret, dependencies })))
    }

    fn lossy(&mut self, loss: Loss) -> Option<Input> {
        Some(Input::Lossy(loss, Box::new(self.value()?)))
    }

    fn value(&mut self) -> Option<Input> {
        Some(match self.tag()? {
            b'u' => Input::Absent,
            b'z' => Input::Null,
            b't' => Input::Bool(true),
            b'f' => Input::Bool(false),
            b'n' => Input::Number(self.number()?),
            b's' => self.string().map(|(text, loss)| loss.mark(Input::String(text)))?,
            b'[' => {
                let mut items = Vec::new();
                while !self.skip(b']') {
                    items.push(self.value()?);
                }
                Input::List(items)
            }
            b'{' => Input::Map(self.fields()?),
            b'a' => Input::Asset(self.fields()?),
            b'A' => Input::Archive(self.fields()?),
            b'?' => Input::Unknown,
            b'r' => Input::Resource(ResourceId(self.count()?)),
            b'p' => {
                let (resource, name) = (ResourceId(self.count()?), self.key()?.0);
                Input::Direct(Box::new(Direct { resource, name, output: self.value()? }))
            }
            b'o' => self.output(false)?,
            b'O' => self.output(true)?,
            b'I' => self.lossy(Loss::BigInt)?,
            b'D' => self.lossy(Loss::Date)?,
            b'C' => self.lossy(Loss::Collection)?,
            b'B' => self.lossy(Loss::Buffer)?,
            b'S' => self.lossy(Loss::Symbol)?,
            b'@' => Input::Refused(Refusal::Cycle),
            b'>' => Input::Refused(Refusal::TooDeep),
            b'#' => Input::Refused(Refusal::TooBig),
            _ => return None,
        })
    }
}

/// The effect of lone surrogates on a string.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SurrogateLoss {
    None,
    Dropped,
    Unsendable,
}

impl SurrogateLoss {
    fn mark(self, input: Input) -> Input {
        match self {
            Self::None => input,
            Self::Dropped => Input::Lossy(Loss::LoneSurrogate, Box::new(input)),
            Self::Unsendable => Input::Refused(Refusal::Unsupported("text with a lone surrogate".into())),
        }
    }
}
