#include "manager/sm_port.hpp"

#include "base/error.hpp"

namespace weft {
namespace {
constexpr auto kReopenInterval = 1s;
}  // namespace

void SmPort::open() {
    transport_.open({hooks_.smp, hooks_.general, [this](const std::string& cause) { lose(cause); }});
    is_open_ = true;
    hooks_.opened();
}

void SmPort::close() {
    hooks_.closing();
    transport_.close();
}

void SmPort::move_to(LocalPorts& ports, const LocalPort& port) {
    std::shared_ptr<Transport> claimed = ports.claim(port);
    const LocalPort failed = ports.local_port();
    events_.emit(event::kLocalPort.about(port.guid), "{} port {} has failed; going on with {} port {} ({:#018x})",
                 failed.device, failed.number, port.device, port.number, port.guid);
    retry_.stop();
    hooks_.closing();
    hooks_.lost();
    ports.leave();
    hooks_.left();
    ports.enter(std::move(claimed));
    is_open_ = true;
    hooks_.opened();
}

void SmPort::lose(const std::string& cause) {
    const LocalPort port = transport_.local_port();
    if (is_open_)
        events_.emit(event::kLocalPort.at(Level::error).about(port.guid),
                     "{} port {} is gone: {}; waiting for it to return", port.device, port.number, cause);
    is_open_ = false;
    hooks_.lost();
    retry_.start(kReopenInterval, [this] {
        try {
            close();
            open();
        } catch (const Error& error) {
            lose(error.what());
        }
    });
}

}  // namespace weft
