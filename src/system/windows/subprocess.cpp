#include "system/subprocess.hpp"

#include <mutex>

#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/windows/win32.hpp"

// It needs the declarations of windows.h.
#include <shellapi.h>

namespace cudacompat::system {
namespace {

/// So that the C runtime reads it back as one word, whatever it holds.
std::wstring as_one_word(const std::wstring& word) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : word) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

}  // namespace

finished_process run(const std::filesystem::path& program,
                     const std::vector<std::string>& arguments,
                     const std::filesystem::path& folder) {
  std::wstring line = as_one_word(program.wstring());
  for (const std::string& word : arguments) line += L' ' + as_one_word(utf8_path(word).wstring());

  HANDLE from_child = nullptr;
  PROCESS_INFORMATION child{};
  int problem = 0;
  {
    // One at a time, or a child would inherit another's pipe and keep it open.
    static std::mutex starting;
    const std::lock_guard lock(starting);
    STARTUPINFOW start{};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    CreatePipe(&from_child, &start.hStdOutput, nullptr, 0);
    SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    start.hStdError = start.hStdOutput;
    if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                       folder.empty() ? nullptr : folder.c_str(), &start, &child) == 0) {
      problem = last_error();
    }
    CloseHandle(start.hStdOutput);
  }
  finished_process finished{0, {}};
  char buffer[4096];
  for (DWORD count = 0; ReadFile(from_child, buffer, sizeof buffer, &count, nullptr) != 0;)
    finished.output.append(buffer, count);
  CloseHandle(from_child);
  if (problem != 0) {
    fail(errc::io_error, "Cannot run ", in_quotes(utf8(program)), ": ",
         trim(std::system_category().message(problem)), ".");
  }
  DWORD status = 0;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hProcess);
  CloseHandle(child.hThread);
  finished.status = status > 255 ? -1 : static_cast<int>(status);
  return finished;
}

void remove_from_environment(const char* name) { SetEnvironmentVariableA(name, nullptr); }

bool is_terminal(int descriptor) {
  HANDLE console = GetStdHandle(descriptor == 1 ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// The words given to main are in the ANSI code page, which cannot spell every path.
std::vector<std::string> command_line(int count, char** /*words*/) {
  SetConsoleOutputCP(CP_UTF8);
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) words.push_back(utf8(std::filesystem::path(wide[i])));
  LocalFree(wide);
  return words;
}

}  // namespace cudacompat::system
