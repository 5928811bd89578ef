//! Labels that a person would take for the same.

/// A label without its case, width, spacing, invisible characters and western European accents.
pub fn fold_label(label: &str) -> String {
    if label.bytes().all(|byte| byte.is_ascii_graphic()) {
        return label.to_ascii_lowercase();
    }
    let words: Vec<&str> = label.split_whitespace().collect();
    words.join(" ").chars().flat_map(char::to_lowercase).filter_map(plain_letter).collect()
}

/// An accent can be part of its letter or a character of its own, and the two look the same.
fn plain_letter(letter: char) -> Option<char> {
    Some(match letter {
        '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => return None,
        '\u{e0}'..='\u{e5}' => 'a',
        '\u{e7}' => 'c',
        '\u{e8}'..='\u{eb}' => 'e',
        '\u{ec}'..='\u{ef}' => 'i',
        '\u{f1}' => 'n',
        '\u{f2}'..='\u{f6}' => 'o',
        '\u{f9}'..='\u{fc}' => 'u',
        '\u{fd}' | '\u{ff}' => 'y',
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(letter) - 0xfee0)?,
        other => other,
    })
}
