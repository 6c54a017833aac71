//! The example of each option, from the programs in examples/options.

use ferrule_core::options::Spec;

/// One of those programs. Each example starts at a comment that names its option.
pub struct Program {
    source: &'static str,
    marker: &'static str,
}

pub const PYTHON: Program =
    Program { source: include_str!("../../examples/options/options.py"), marker: "# option: " };
pub const TYPESCRIPT: Program =
    Program { source: include_str!("../../examples/options/options.ts"), marker: "// option: " };

impl Program {
    /// The lines that show an option. An option without an example stops the generator.
    pub fn example(&self, spec: &Spec) -> String {
        let mut lines = self.source.lines();
        let found = lines.any(|line| line.strip_prefix(self.marker) == Some(spec.camel));
        assert!(found, "examples/options lacks the line `{}{}`", self.marker, spec.camel);
        Vec::from_iter(lines.take_while(|line| !line.starts_with(self.marker))).join("\n").trim().to_owned()
            + "\n"
    }

    /// An option's example after the imports that it uses.
    pub fn whole_example(&self, spec: &Spec) -> String {
        let example = self.example(spec);
        let is_used = |line: &&str| {
            let name = line.split(" from ").next().and_then(|it| it.rsplit(' ').next());
            line.starts_with("import ") && name.is_some_and(|name| example.contains(&format!("{name}.")))
        };
        let gap = if example.starts_with("def ") { "\n\n\n" } else { "\n\n" };
        format!("{}{gap}{example}", Vec::from_iter(self.source.lines().filter(is_used)).join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use ferrule_core::options::SPECS;

    use super::*;

    #[test]
    fn each_example_sets_its_option() {
        for spec in SPECS {
            assert!(PYTHON.example(spec).contains(&format!("{}=", spec.snake)), "{}", spec.snake);
            let in_an_object = [":", " }"].map(|after| format!("{}{after}", spec.camel));
            assert!(in_an_object.iter().any(|it| TYPESCRIPT.example(spec).contains(it)), "{}", spec.camel);
        }
    }
}
