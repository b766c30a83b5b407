//! The size of a text in tokens.

use super::file::Tokenizer;

impl Tokenizer {
    pub fn count(self, text: &str) -> u32 {
        match self {
            _ if text.is_empty() => 0,
            Tokenizer::Estimate => estimate(text),
            Tokenizer::O200k => exact(text),
        }
    }
}

/// Byte-pair encoding is quadratic in the length of an unbroken run, so a long one is cut.
fn exact(text: &str) -> u32 {
    const LONGEST_RUN: usize = 4_096;
    let encoder = tiktoken_rs::o200k_base_singleton();
    let (mut total, mut start, mut run_start, mut in_space) = (0, 0, 0, false);
    for (at, character) in text.char_indices() {
        if character.is_whitespace() != in_space {
            (run_start, in_space) = (at, !in_space);
        } else if at - run_start >= LONGEST_RUN {
            total += encoder.encode_ordinary(&text[start..at]).len();
            (start, run_start) = (at, at);
        }
    }
    (total + encoder.encode_ordinary(&text[start..]).len()) as u32
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Latin,
    Digit,
    Space,
    Punctuation,
    Ideograph,
    OtherLetter,
    Symbol,
}

impl Class {
    fn of(character: char) -> Class {
        match character {
            'a'..='z' | 'A'..='Z' => Class::Latin,
            '0'..='9' => Class::Digit,
            ' ' | '\t' | '\n' | '\r' | '\u{a0}' => Class::Space,
            '\0'..='\x7f' | '─'..='╿' => Class::Punctuation,
            '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => Class::Ideograph,
            _ if character.is_alphabetic() => Class::OtherLetter,
            _ => Class::Symbol,
        }
    }

    /// Hundredths of a token for a run of this class, fitted to o200k.
    fn weight(self, length: u64, alone_between_words: bool) -> u64 {
        match self {
            Class::Latin => 100 + length.saturating_sub(8) * 20,
            Class::Digit => 100 * length.div_ceil(3),
            Class::Space if length == 1 => 0,
            Class::Space => 100 + length / 16 * 25,
            Class::Punctuation if alone_between_words => 30,
            Class::Punctuation => 100 + length.clamp(3, 8) * 25 - 75 + length / 16 * 100,
            Class::Ideograph => 74 * length,
            Class::OtherLetter => 60 + 22 * length,
            Class::Symbol => 100 * length,
        }
    }
}

/// Splits the text into runs of one class, as a tokenizer's first pass does, and weighs each.
fn estimate(text: &str) -> u32 {
    let (mut hundredths, mut length) = (0, 0);
    let (mut before, mut class, mut previous) = (Class::Space, Class::Space, ' ');
    for character in text.chars() {
        let next = Class::of(character);
        let new_hump = character.is_ascii_uppercase() && previous.is_ascii_lowercase();
        if length > 0 && (next != class || new_hump) {
            hundredths += class.weight(
                length,
                length == 1 && before == Class::Latin && next == Class::Latin,
            );
            (before, length) = (class, 0);
        }
        (class, previous, length) = (next, character, length + 1);
    }
    hundredths += class.weight(length, false);
    ((hundredths + 50) / 100).clamp(1, u32::MAX.into()) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: &str = "The customer writes that the parcel never arrived, although the courier's page shows it as \
        delivered on Tuesday. Check the tracking history, confirm the address, and offer a refund or a replacement. \
        If the order is worth more than 200 dollars, ask a supervisor before you promise anything.";
    const CHINESE: &str = "客户来信说包裹一直没有收到，但快递公司的页面显示周二已经送达。请先查看物流记录，核对收货地址，\
        然后向客户提供退款或者重新发货的选择。如果订单金额超过两百元，在作出任何承诺之前需要请示主管。";
    const CODE: &str = include_str!("quantity.rs");

    #[test]
    fn the_estimate_is_within_a_fifth_of_o200k() {
        for text in [ENGLISH, CHINESE, CODE] {
            let ratio = f64::from(estimate(text)) / f64::from(exact(text));
            assert!((0.8..1.2).contains(&ratio), "{ratio}: {text}");
        }
    }
}
