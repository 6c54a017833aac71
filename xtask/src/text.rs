//! An option's description, with option names in each language's spelling.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{SPECS, Spec};
use textwrap::{Options, WordSplitter};

/// The description on one line, with other options named as the dialect names them.
pub fn describe(spec: &Spec, dialect: &Dialect) -> String {
    let name = |text: String, other: &Spec| {
        text.replace(&format!("{{{}}}", other.snake), &format!("`{}`", other.name(dialect)))
    };
    SPECS.iter().fold(spec.doc.trim().to_owned(), name)
}

/// Breaks text into lines that start with `first` and then with `later`.
pub fn wrap(text: &str, first: &str, later: &str) -> String {
    let options = Options::new(108)
        .initial_indent(first)
        .subsequent_indent(later)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_that_a_description_names_exists() {
        for spec in SPECS {
            assert!(!describe(spec, &Dialect::NODE).contains(['{', '}']), "{}", spec.snake);
        }
    }
}
