//! Numbers as people type them: "1.234,5", "12%", "-$3.20" or "(7)".

use crate::data::frame::ColumnType;

/// The value with a decimal point and with a decimal comma, or `NaN` where it has none.
pub fn parse_number(text: &str) -> [f64; 2] {
    let read = |bare: &str| [('.', ','), (',', '.')].map(|marks| with_marks(bare, marks));
    let values = if is_bare(text) { read(text) } else { read(&bare(text)) };
    let scale = if text.contains('%') { 100.0 } else { 1.0 };
    values.map(|value| value.map_or(f64::NAN, |value| value / scale))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Nearly every cell of a column of numbers is, and so needs no search for signs.
fn is_bare(text: &str) -> bool {
    let size = text.strip_prefix('-').unwrap_or(text);
    size.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
}

/// The percent sign or the currency.
pub fn unit(text: &str) -> Option<&str> {
    if is_bare(text) {
        return None;
    }
    let is_sign = |sign| matches!(sign, '%' | '$' | '¢'..='¥' | '฿' | '₠'..='₿' | '￥');
    let mut words = text.split(|letter: char| !letter.is_alphanumeric());
    let code = || words.find(|word| ["EUR", "USD", "GBP", "CHF"].contains(word));
    text.matches(is_sign).next().or_else(code)
}

/// Without its unit, with the minus in front, and with apostrophes for spaces.
fn bare(text: &str) -> String {
    let has_digits = |part: &str| part.bytes().any(|byte| byte.is_ascii_digit());
    let text = match unit(text).and_then(|unit| text.split_once(unit)) {
        // "12€50" is not 1250.
        Some((before, after)) if !(has_digits(before) && has_digits(after)) => {
            &[before.trim_end(), after.trim_start()].concat()
        }
        _ => text.strip_prefix('\'').unwrap_or(text),
    };
    let text = text.replace(['\u{2212}', '\u{2013}'], "-");
    let text = text.replace(|mark: char| mark.is_whitespace() || mark == '\u{2019}', "'");
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    bracketed.or(text.strip_suffix('-')).map(|size| format!("-{size}")).unwrap_or(text)
}

fn with_marks(text: &str, (decimal, thousands): (char, char)) -> Option<f64> {
    if !text.bytes().any(|byte| byte == thousands as u8 || b",'".contains(&byte)) {
        // R and Python write "Inf" and "inf", while "INF" and "Infinity" may be labels.
        return text.parse().ok().filter(|value: &f64| value.is_finite() || text.ends_with("nf"));
    }
    let marks = [thousands, '\''];
    let (whole, rest) = text.split_at(text.find([decimal, 'e', 'E']).unwrap_or(text.len()));
    if rest.contains(marks) || whole.contains(marks) && !is_grouped(whole, marks) {
        return None;
    }
    let digits = text.chars().filter(|digit| !marks.contains(digit));
    String::from_iter(digits.map(|digit| if digit == decimal { '.' } else { digit })).parse().ok()
}

/// Thousands marks must stand where they belong: in threes, or in India's twos and a three.
fn is_grouped(whole: &str, marks: [char; 2]) -> bool {
    let digits = whole.trim_start_matches(['-', '+']);
    let groups_of = |size, marks: &[char]| {
        let mut sizes = digits.split(marks).map(str::len);
        sizes.next().is_some_and(|first| (1..=size).contains(&first))
            && sizes.next_back() == Some(3)
            && sizes.all(|middle| middle == size)
    };
    !digits.starts_with('0') && (groups_of(3, &marks) || groups_of(2, &[',']))
}

/// "(1,2)", "10-", "1.", ".22", "1E5" and "CHF 1" spell numbers, but are as often labels.
fn may_be_code(text: &str) -> bool {
    let size = text.replacen(unit(text).unwrap_or_default(), "", 1);
    let size = size.trim().trim_start_matches(['-', '+']);
    text.contains(char::is_alphabetic)
        || !(size.starts_with(char::is_numeric) && size.ends_with(char::is_numeric))
}

/// Whether a column's labels are numbers, and not categories.
pub fn looks_numeric(labels: &[impl AsRef<str>], kind: ColumnType, is_target: bool) -> bool {
    /// Up to this many, a factor is the user's own word that these are categories.
    const FEW_LABELS: usize = 20;
    const SAMPLE: usize = 500;
    /// The rest may be notes such as "n/a".
    const NUMERIC_SHARE: f64 = 0.9;
    let (is_text, many) = (kind == ColumnType::Text, labels.len() > FEW_LABELS);
    let sample = labels.iter().step_by(labels.len() / SAMPLE + 1).map(|text| text.as_ref().trim());
    let is_number = |text: &&str| {
        !may_be_code(text) && parse_number(text).iter().any(|value| value.is_finite())
    };
    let (numbers, others): (Vec<&str>, Vec<&str>) =
        sample.filter(|text| !text.is_empty()).partition(is_number);
    // Plain digits may be codes, unless they would be a great many classes.
    let marked = |text: &&str| text.contains(['.', ',']) || unit(text).is_some();
    (is_text || many)
        && numbers.len() as f64 >= NUMERIC_SHARE * (numbers.len() + others.len()).max(1) as f64
        && ((is_target && is_text && many) || numbers.iter().any(marked))
}
