#include "console/terminal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "report/finding.h"
#include "support/log.h"

namespace margay::console {
namespace {

constexpr int kHistoryLength = 1000;
constexpr size_t kMaxListedCompletions = 100;

// Empty if there is nowhere to keep it.
std::string history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  std::filesystem::path folder;
  if (state && *state) {
    folder = std::filesystem::path(state) / "margay";
  } else if (home && *home) {
    folder = std::filesystem::path(home) / ".local/state/margay";
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? "" : (folder / "history").string();
}

class Editor final : public LineSource {
 public:
  Editor(int terminal, Completer completer)
      : terminal_(terminal),
        completer_(std::move(completer)),
        in_(fdopen(terminal, "r")),
        out_(fdopen(terminal, "w")),
        editor_(el_init("margay", in_, out_, out_)) {
    HistEvent event;
    history(history_, &event, H_SETSIZE, kHistoryLength);
    history(history_, &event, H_SETUNIQUE, 1);
    history(history_, &event, H_LOAD, history_path_.c_str());

    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_PROMPT, +[](EditLine*) { return "(margay) "; });
    el_set(editor_, EL_HIST, history, history_);
    bind<&Editor::complete>("^I", "margay-complete");
    bind<&Editor::cancel>("^C", "margay-cancel");
    bind<&Editor::suspend>("^Z", "margay-suspend");

    // A signal would go to one of the program's threads, so while editing they arrive as keys.
    el_set(editor_, EL_SETTY, "-d", "-isig", nullptr);
    el_source(editor_, nullptr);
  }

  std::optional<std::string> read_line() override {
    el_resize(editor_);
    el_set(editor_, EL_PREP_TERM, 1);  // Before the prompt shows, so that no key is too early.
    int length = 0;
    const char* text = el_gets(editor_, &length);
    if (std::exchange(cancelled_, false)) return "";
    if (!text) {
      write_all(terminal_, "\n");
      return std::nullopt;
    }
    std::string line = text;
    if (line.ends_with('\n')) line.pop_back();
    if (!line.empty()) remember(line);
    return line;
  }

 private:
  using Action = unsigned char;  // One of libedit's CC_ values.

  template <Action (Editor::*kHandler)()>
  void bind(const char* key, const char* name) {
    el_set(
        editor_, EL_ADDFN, name, name, +[](EditLine* editor, int) {
          Editor* self = nullptr;
          el_get(editor, EL_CLIENTDATA, &self);
          return (self->*kHandler)();
        });
    el_set(editor_, EL_BIND, key, name, nullptr);
  }

  void remember(const std::string& line) {
    HistEvent event;
    history(history_, &event, H_ENTER, line.c_str());
    history(history_, &event, H_SAVE, history_path_.c_str());
  }

  Action complete() {
    const LineInfo* line = el_line(editor_);
    const std::string typed(line->buffer, line->cursor);
    const size_t word_start = typed.rfind(' ') + 1;
    const std::string stem = typed.substr(word_start);

    std::vector<std::string> words = completer_(std::string_view(typed).substr(0, word_start));
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(stem); });
    if (words.empty()) return CC_ERROR;
    std::ranges::sort(words);

    const auto end_of_common = std::ranges::mismatch(words.front(), words.back()).in1;
    std::string addition(words.front().begin() + stem.size(), end_of_common);
    if (words.front() == words.back()) addition += ' ';
    if (el_insertstr(editor_, addition.c_str()) == 0) return CC_REFRESH;

    if (words.size() > kMaxListedCompletions) {
      words.resize(kMaxListedCompletions);
      words.emplace_back("...");
    }
    write_all(terminal_, '\n' + report::printable(fmt::to_string(fmt::join(words, "  "))) + '\n');
    return CC_REDISPLAY;
  }

  Action cancel() {
    write_all(terminal_, "^C\n");
    cancelled_ = true;
    return CC_NEWLINE;
  }

  Action suspend() {
    el_set(editor_, EL_PREP_TERM, 0);
    kill(0, SIGTSTP);
    cancelled_ = true;
    return CC_NEWLINE;
  }

  // The console lasts as long as the process, so none of this is ever released.
  int terminal_;
  Completer completer_;
  FILE* in_;
  FILE* out_;
  EditLine* editor_;
  History* history_ = history_init();
  std::string history_path_ = history_path();
  bool cancelled_ = false;
};

}  // namespace

std::optional<int> open_terminal() {
  const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
  if (terminal < 0) return std::nullopt;
  if (tcgetpgrp(terminal) == getpgrp()) return terminal;
  close(terminal);
  return std::nullopt;
}

std::unique_ptr<LineSource> edited_lines(int terminal, Completer completer) {
  return std::make_unique<Editor>(terminal, std::move(completer));
}

}  // namespace margay::console
