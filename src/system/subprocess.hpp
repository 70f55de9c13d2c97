#pragma once

#include <filesystem>
#include <string>
#include <vector>

// For the cudacompat program only: nothing here is linked into an app.
namespace cudacompat::system {

struct finished_process {
  int status;          ///< Its exit status; -1 if a signal ended it.
  std::string output;  ///< Both stdout and stderr.
};

/// No shell is involved. Fails if the program cannot be started.
finished_process run(const std::filesystem::path& program,
                     const std::vector<std::string>& arguments,
                     const std::filesystem::path& folder = {});

/// Not on Windows, as the next. Replaces this process with the command, which is looked for on
/// PATH. Fails if it cannot start.
[[noreturn]] void become(const std::vector<std::string>& command);

void set_environment(const char* name, const std::string& value);

/// So that no child process sees it.
void remove_from_environment(const char* name);

/// Whether stdout (1) or stderr (2) is a terminal that understands colours.
bool is_terminal(int descriptor);

/// The command line as UTF-8, without the program's name.
std::vector<std::string> command_line(int count, char** words);

}  // namespace cudacompat::system
