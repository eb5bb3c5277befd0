#include "tools/weft-sim/programs.hpp"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "tools/weft-sim/protocol.hpp"

namespace weft::sim {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

std::filesystem::path own_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

void set_environment(const Program& program) {
    // An earlier preload stays, behind ours, so that ours sees each device first.
    const std::string preload = preload_library();
    if (const std::string others = environment("LD_PRELOAD"); !others.starts_with(preload))
        setenv("LD_PRELOAD", (others.empty() ? preload : preload + ":" + others).c_str(), 1);
    // AddressSanitizer refuses to start behind a preload, but works behind this one, which replaces no allocator.
    if (const std::string options = environment("ASAN_OPTIONS"); options.find("link_order") == std::string::npos)
        setenv("ASAN_OPTIONS", ("verify_asan_link_order=0:" + options).c_str(), 1);
    setenv(kDirectoryVariable, program.simulation_directory.c_str(), 1);
    setenv(kNodeVariable, program.node.c_str(), 1);
    for (const char* name : {"OSM_CACHE_DIR", "OSM_TMP_DIR"}) setenv(name, program.cache_directory.c_str(), 1);
    // Debian has OpenSM and the diagnostics in sbin, which is not on a user's PATH.
    const std::string path = environment("PATH");
    const std::string additions = fmt::format(":{}:/usr/sbin", own_folder().string());
    if (!path.ends_with(additions)) setenv("PATH", ((path.empty() ? "/usr/bin:/bin" : path) + additions).c_str(), 1);
    unsetenv("NOTIFY_SOCKET");
}

void leave_terminal(const std::string& console) {
    setsid();
    const int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    const int output = open(console.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (input < 0 || output < 0) fail("cannot write {}: {}", console, std::strerror(errno));
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
}

std::vector<pid_t> children() {
    std::vector<pid_t> found;
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
        const auto pid = parse_number(entry->path().filename().string(), 10);
        std::string line;
        if (!pid || !std::getline(std::ifstream(entry->path() / "stat"), line)) continue;
        char state = 0;
        pid_t parent = 0;
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
        if (parent == getpid()) found.push_back(static_cast<pid_t>(*pid));
    }
    return found;
}

}  // namespace

std::string prefer_sibling(const std::string& name) {
    const std::filesystem::path sibling = own_folder() / name;
    return name.find('/') == std::string::npos && access(sibling.c_str(), X_OK) == 0 ? sibling.string() : name;
}

std::string preload_library() {
    static const std::string library = [] {
        std::string path = (own_folder() / WEFT_PRELOAD_FROM_BIN).lexically_normal();
        if (path.find_first_of(" :$") != std::string::npos)
            fail("LD_PRELOAD cannot name {}: install Weft in a path without blanks, colons or dollar signs", path);
        if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) fail("cannot load the preload library: {}", dlerror());
        return path;
    }();
    return library;
}

void exec_program(const Program& program) {
    try {
        if (!program.console.empty()) leave_terminal(program.console);
        if (!program.working_directory.empty()) std::filesystem::current_path(program.working_directory);
        set_environment(program);
        Words words = program.words;
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        execvp(arguments[0], arguments.data());
        const int error = errno;
        fmt::print(stderr, "weft-sim: cannot run {}: {}\n", quote(words[0]), std::strerror(error));
        _exit(error == ENOENT ? kNotFound : kCannotRun);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weft-sim: %s\n", error.what());
        _exit(kCannotRun);
    }
}

pid_t spawn(const Program& program) {
    // Until the child has dropped our handlers, a signal to it would be reported to our loop.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid();
    const pid_t child = fork();
    const int error = errno;
    if (child == 0)
        for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGCHLD, SIGPIPE}) std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (child < 0) fail("cannot start {}: {}", quote(program.words.at(0)), std::strerror(error));
    if (child > 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(kCannotRun);
    exec_program(program);
}

int exit_status_of(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Subreaper::Subreaper() : inherited_(children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

Subreaper::~Subreaper() {
    for (;;) {
        std::vector<pid_t> left = children();
        std::erase_if(left,
                      [&](pid_t pid) { return std::ranges::count(inherited_, pid) != 0 || kill(pid, SIGKILL) != 0; });
        if (left.empty()) return;
        for (const pid_t pid : left) waitpid(pid, nullptr, 0);
    }
}

}  // namespace weft::sim
