use std::any::TypeId;
use std::fmt::Display;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::Shell;
use reflexion_core::{Severity, Stream};
use reflexion_report::Format;

use crate::exit::{Exit, Problem};
use crate::{Cli, output};

#[derive(Args)]
pub struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

/// These types parse themselves, so clap does not know their words.
fn with_words(argument: Arg) -> Arg {
    fn offer<T: Display + 'static>(argument: Arg, all: &[T]) -> Arg {
        if argument.get_value_parser().type_id() != TypeId::of::<T>() {
            return argument;
        }
        // Clap takes only static text, and the process ends in a moment.
        argument.value_parser(PossibleValuesParser::new(all.iter().map(|word| &*word.to_string().leak())))
    }
    offer(offer(offer(argument, &Format::ALL), Stream::ALL), Severity::ALL)
}

impl Arguments {
    pub fn run(self) -> Result<Exit, Problem> {
        let whole = Cli::command();
        // The generators would offer the hidden commands too.
        let shown = whole.get_subcommands().filter(|command| !command.is_hide_set());
        let mut offered = Command::new("reflexion")
            .version(env!("CARGO_PKG_VERSION"))
            .args(whole.get_arguments())
            .subcommands(shown.map(|command| command.clone().mut_args(with_words)));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offered, "reflexion", &mut script);
        output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Clean)
    }
}
