#include "daemon/background.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "base/error.hpp"

namespace weft {

bool is_supervised() {
    const char* started = std::getenv("SYSTEMD_EXEC_PID");
    return std::getenv("NOTIFY_SOCKET") != nullptr || (started && started == std::to_string(getpid()));
}

Detachment::Detachment() {
    std::array<int, 2> ends{};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) fail("cannot go to the background: {}", std::strerror(errno));
    if (child > 0) {
        ::close(ends[1]);
        char sign = 0;
        std::_Exit(::read(ends[0], &sign, 1) == 1 ? 0 : 1);
    }
    ::close(ends[0]);
    parent_ = ends[1];
    setsid();
}

void Detachment::report_started() const {
    const int nowhere = ::open("/dev/null", O_RDWR | O_CLOEXEC);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    ::close(nowhere);
    dprintf(parent_, "+");
    ::close(parent_);
}

PidFile::PidFile(std::string path) : path_(std::move(path)) {
    if (!(std::ofstream(path_) << getpid() << '\n' << std::flush))
        fail("cannot write {}: {}", path_, std::strerror(errno));
}

PidFile::~PidFile() { unlink(path_.c_str()); }

}  // namespace weft
