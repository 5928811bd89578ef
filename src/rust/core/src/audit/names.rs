//! What a column's name and labels say about it.

use super::lexicon::{
    CLOCKS, ENTITIES, FILLERS, KEY_ENDINGS, KEYS, MEASURES, PAST, RECORDS, among,
};

/// Two words that share this many first letters are forms of one word.
const STEM: usize = 5;
/// Short marks that are joined to a name without a separator, as in `lprice`.
const AFFIXES: &str = "l ln log sqrt sq exp inv z std norm adj min max avg mean tot total net pct \
    cat bin grp group rank usd eur s";

const TIMES: &str = "t time date timestamp year quarter month week day period";

#[derive(Clone, Debug)]
pub struct Name {
    /// In lower case. A word ends at punctuation, before a capital, and where digits start or stop.
    words: Vec<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let letters: Vec<char> = name.chars().collect();
        let mut words: Vec<String> = Vec::new();
        for (place, &letter) in letters.iter().enumerate().filter(|(_, c)| c.is_alphanumeric()) {
            let continues = place > 0 && {
                let before = letters[place - 1];
                let heads_word = letters.get(place + 1).is_some_and(|next| next.is_lowercase());
                before.is_alphanumeric()
                    && before.is_numeric() == letter.is_numeric()
                    && !(letter.is_uppercase() && (before.is_lowercase() || heads_word))
            };
            match words.last_mut() {
                Some(word) if continues => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        Self { words }
    }

    pub fn has_any(&self, list: &str) -> bool {
        self.words.iter().any(|word| among(list, word))
    }

    /// The words left once the whole of `stem` is taken out, or `None` if this name lacks it.
    fn beyond(&self, stem: &Name) -> Option<Name> {
        let stem = stem.words.concat();
        let spans = (0..self.words.len()).flat_map(|from| {
            (from + 1..=self.words.len().min(from + 12)).map(move |to| (from, to))
        });
        let leftovers = spans.filter(|_| !stem.is_empty()).filter_map(|(from, to)| {
            let joined = self.words[from..to].concat();
            let rest = joined.strip_suffix(&stem).or(joined.strip_prefix(&stem))?;
            // `wage` is not built on `age`, nor `x12` on `x1`.
            let long = stem.chars().count() >= 5 && rest.chars().count() >= 3;
            let known = stem.chars().count() >= 3 && (among(AFFIXES, rest) || among(PAST, rest));
            let sound = rest.is_empty() || known || (long && rest.chars().all(char::is_alphabetic));
            let words = [&self.words[..from], &[rest.to_string()], &self.words[to..]].concat();
            sound.then_some((rest.len(), Name { words }))
        });
        leftovers.min_by_key(|(glued, _)| *glued).map(|(_, name)| name)
    }

    /// Whether the name holds the whole of the target's, and does not mark a past value.
    pub fn is_built_on(&self, target: &Name) -> bool {
        self.beyond(target).is_some_and(|extra| !extra.marks_past())
    }

    /// `price_lag1`, `prev_price`, `price_t_1`, `L1.price` or `price_2019`.
    pub fn is_past_of(&self, target: &Name) -> bool {
        self.beyond(target).is_some_and(|extra| extra.marks_past())
    }

    pub fn marks_past(&self) -> bool {
        let number = |word: &String| word.parse::<u32>().ok();
        let steps_back =
            |two: &[String]| matches!(&*two[0], "t" | "l") && number(&two[1]).is_some();
        self.has_any(PAST)
            || self.words.windows(2).any(steps_back)
            || self.words.iter().filter_map(number).any(|year| (1900..2100).contains(&year))
    }

    /// `cancellation_fee` for `is_canceled`: another form of the target's only telling word.
    pub fn shares_stem(&self, target: &Name) -> bool {
        let words: Vec<&String> =
            target.words.iter().filter(|word| !among(FILLERS, word)).collect();
        let [word] = words[..] else { return false };
        let stem: String = word.chars().take(STEM).collect();
        stem.len() >= STEM && self.words.iter().any(|own| own.starts_with(&stem))
    }

    /// A word that the target's name has too describes the subject, not the timing.
    pub fn without(&self, target: &Name) -> Name {
        let own = self.words.iter().filter(|word| !target.words.contains(word));
        Name { words: own.cloned().collect() }
    }

    pub fn tells_time(&self) -> bool {
        self.words.len() <= 2 && self.words.last().is_some_and(|word| among(TIMES, word))
    }

    fn is_only(&self, list: &str) -> bool {
        matches!(&self.words[..], [word] if among(list, word))
    }

    /// `id`, `PID`, `user_id`, `userid` or `order_no`; not `paid` or `number_of_visits`.
    pub fn is_key(&self) -> bool {
        let is_keyed = |stem: &str| among(ENTITIES, stem) || among(RECORDS, stem);
        self.has_any(KEYS)
            || self.words.iter().any(|word| word.strip_suffix("id").is_some_and(is_keyed))
            || matches!(&self.words[..], [.., stem, end] if among(KEY_ENDINGS, end) && is_keyed(stem))
    }

    /// A key, or `patient`, `Subject` or `customer_name`.
    pub fn is_entity(&self) -> bool {
        let named =
            matches!(&self.words[..], [stem, end] if end == "name" && among(ENTITIES, stem));
        self.is_key() || self.is_only(ENTITIES) || named
    }

    pub fn is_measure(&self) -> bool {
        self.has_any(MEASURES) || self.has_any(CLOCKS)
    }

    /// `time`, `day` or `time_index`.
    pub fn is_clock(&self) -> bool {
        let indexed = matches!(&self.words[..], [_, end] if among("index idx step id", end));
        self.is_only(CLOCKS) || (indexed && self.has_any(CLOCKS))
    }
}

/// "P017", "N14228" or "42"; not "10-19" or "3 rooms".
pub fn is_code(label: &str) -> bool {
    let range = label.split(['-', ',', ':']).all(|part| part.trim().parse::<f64>().is_ok());
    label.contains(|c: char| c.is_ascii_digit())
        && !label.contains(['(', '[', '<', '>', '+', '%'])
        && (!range || label.parse::<u64>().is_ok())
        && !(label.starts_with(|c: char| c.is_ascii_digit()) && label.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn built(name: &str, target: &str) -> bool {
        Name::new(name).is_built_on(&Name::new(target))
    }

    #[test]
    fn a_name_is_built_on_the_whole_of_another() {
        for name in ["Min.Price", "price_usd", "logPrice", "lprice", "PRICE2", "saleprice"] {
            assert!(built(name, "Price"), "{name}");
        }
        assert!(built("log_saleprice", "Sale_Price"));
        for (name, target) in
            [("Petal.Length", "Petal.Width"), ("wage", "age"), ("x12", "x1"), ("a", "%")]
        {
            assert!(!built(name, target), "{name}");
        }
    }

    #[test]
    fn past_values_are_not_built_on_the_target() {
        for name in ["price_lag1", "prev_price", "lagprice", "price_t-1", "L1.price", "price2019"] {
            assert!(!built(name, "price"), "{name}");
        }
        assert!(built("log_last_price", "last_price"));
    }

    #[test]
    fn keys_are_told_from_counts() {
        for name in ["id", "PID", "userId", "userid", "order_no", "Unnamed: 0"] {
            assert!(Name::new(name).is_key(), "{name}");
        }
        for name in ["paid", "acid", "number_of_visits", "education_num", "price_index"] {
            assert!(!Name::new(name).is_key(), "{name}");
        }
    }

    #[test]
    fn codes_are_recognised() {
        assert!(["P017", "N14228", "42", "CA 2144"].into_iter().all(is_code));
        assert!(!["10-19", "3 rooms", "(1,2]", "Ford"].into_iter().any(is_code));
    }
}
