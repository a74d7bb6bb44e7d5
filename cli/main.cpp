// Parses the command line, runs one of the commands in commands.cpp, and reports what went wrong.
#include <CLI/CLI.hpp>
#include <csignal>

#include "autograd/error.hpp"
#include "cli/command.hpp"
#include "cli/console/messages.hpp"

using namespace gradus;

namespace {

void describe(CLI::App& app, const Command& command) {
  app.footer(command.examples.empty() ? "" : "Examples:\n" + command.examples + "\n");
  app.allow_extras();  // so that chosen_arguments() can name them
  app.require_subcommand(0, 1);
  for (const Option& option : command.options) {
    CLI::Option* added = option.value.empty() && option.name.starts_with("--")
                             ? app.add_flag(option.name, option.help)->disable_flag_override()
                             : app.add_option(option.name, option.help)->type_name(option.value);
    added->required(option.required)->take_last();
  }
  for (const Command& below : command.subcommands) {
    describe(*app.add_subcommand(below.name, below.summary), below);
  }
}

[[noreturn]] void misused(const std::string& problem, const std::string& command) {
  note("gradus: " + printable(problem) + " (see " + command + " --help)");
  throw Exit{2};
}

void run_chosen(const CLI::App& app, const Command& command, const std::string& typed) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (extra.starts_with('-')) misused("unknown option " + excerpt(extra), typed);
    if (!command.run) misused("unknown command " + excerpt(extra), typed);
    misused("unexpected argument " + excerpt(extra) + ": text with spaces needs quotes", typed);
  }
  for (const Command& below : command.subcommands) {
    if (!app.got_subcommand(below.name)) continue;
    return run_chosen(*app.get_subcommand(below.name), below, typed + " " + below.name);
  }
  if (!command.run) {
    note(app.help());
    throw Exit{2};
  }
  Arguments arguments;
  for (const Option& option : command.options) {
    const CLI::results_t& values = app.get_option(option.name)->results();
    if (!values.empty()) arguments.given[option.name] = values.back();
  }
  command.run(arguments);
}

void parse_and_run(int argc, char** argv) {
  const Command gradus{.examples =
                           "  gradus train reverse --out runs/reverse\n"
                           "  gradus predict runs/reverse \"3 7 4\"\n"
                           "  gradus train translate --help",
                       .subcommands = commands()};
  CLI::App app("Train small transformers, use them, and look inside.", "gradus");
  app.set_version_flag("--version", "gradus " GRADUS_VERSION);
  describe(app, gradus);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    throw Exit{app.exit(help_or_version)};
  } catch (const CLI::ParseError& error) {
    misused(error.what(), "gradus");
  }
  run_chosen(app, gradus, "gradus");
  print_now("");  // to notice if the results did not fit on the disk
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit then gives an error, as a full disk does
  if (argc > 0) program = shell_quoted(argv[0]);
  try {
    parse_and_run(argc, argv);
    return 0;
  } catch (const Exit& exit) {
    return exit.status;
  } catch (const Error& error) {
    note("gradus: " +
         printable(error.summary + (error.hint.empty() ? "" : " (" + error.hint + ")")));
  } catch (const std::bad_alloc&) {
    note("gradus: out of memory (try a smaller model, batch or input)");
  } catch (const std::exception& error) {
    note("gradus: " + printable(error.what()));
  }
  return 1;
}
