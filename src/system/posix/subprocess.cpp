#include "system/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.hpp"
#include "system/process.hpp"

namespace cudacompat::system {

finished_process run(const std::filesystem::path& program,
                     const std::vector<std::string>& arguments,
                     const std::filesystem::path& folder) {
  const auto cannot_run = [&](int problem) {
    fail(errc::io_error, "Cannot run ", in_quotes(program.string()), ": ",
         std::system_category().message(problem), ".");
  };
  std::vector<char*> words = {const_cast<char*>(program.c_str())};
  for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) cannot_run(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int problem =
      posix_spawn(&child, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  finished_process finished{0, {}};
  char buffer[4096];
  for (ssize_t count = 0; (count = read(ends[0], buffer, sizeof buffer)) > 0;) {
    finished.output.append(buffer, static_cast<std::size_t>(count));
  }
  close(ends[0]);
  if (problem != 0) cannot_run(problem);
  int ending = 0;
  if (waitpid(child, &ending, 0) < 0) cannot_run(errno);
  finished.status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
  if (WIFSIGNALED(ending)) finished.output += cat("ended by signal ", WTERMSIG(ending), '\n');
  return finished;
}

void become(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  fail(errc::io_error, "Cannot run ", in_quotes(command.front()), ": ",
       std::system_category().message(errno), ".");
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void remove_from_environment(const char* name) { unsetenv(name); }

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

std::vector<std::string> command_line(int count, char** words) {
  return {words + 1, words + count};
}

}  // namespace cudacompat::system
