#include "tests/conformance/peer.hpp"

#include <arpa/inet.h>
#include <infiniband/umad.h>

#include <fstream>

#include "base/error.hpp"
#include "mad/constants.hpp"

namespace weft::conformance {

LocalPort port_under_test() {
    const char* device = std::getenv("WEFT_TEST_DEVICE");
    if (!device) fail("WEFT_TEST_DEVICE is not set; run this suite through ctest");
    return {device, 1};
}

std::string port_attribute(const std::string& name) {
    const std::string path = fmt::format("/sys/class/infiniband/{}/ports/1/{}", port_under_test().device, name);
    std::string line;
    if (!std::getline(std::ifstream(path), line)) fail("cannot read {}", path);
    return line;
}

Lid own_lid() { return std::stoi(port_attribute("lid"), nullptr, 0); }

Address own_address() {
    GlobalRoute global{{}, 0, 0, 64};
    if (inet_pton(AF_INET6, port_attribute("gids/0").c_str(), global.gid.data()) != 1) fail("bad GID in sysfs");
    return {own_lid(), 1, 0, 0, 0, global};
}

Peer::Peer() : descriptor_(umad_open_port(port_under_test().device.c_str(), 1)) {
    if (descriptor_ < 0) fail("cannot open {}: error {}", port_under_test().device, -descriptor_);
}

Peer::~Peer() { umad_close_port(descriptor_); }

int Peer::register_agent(unsigned mad_class, unsigned version, bool rmpp, std::initializer_list<Method> methods) {
    std::array<long, 16 / sizeof(long)> mask{};
    for (const Method method : methods) mask[0] |= 1L << static_cast<unsigned>(method);
    const int agent = umad_register(descriptor_, mad_class, version, rmpp, mask.data());
    if (agent < 0) return errno;
    agent_ = agent;
    return 0;
}

int Peer::send(const Address& to, ByteView mad, Patience patience) const {
    Bytes buffer(umad_size() + mad.size());
    umad_set_addr(buffer.data(), to.lid, static_cast<int>(to.qp), 0, to.qp == 0 ? 0 : static_cast<int>(kGeneralQKey));
    if (to.global) {
        ib_mad_addr_t& raw = *umad_get_mad_addr(buffer.data());
        raw.grh_present = 1;
        raw.gid_index = to.global->gid_index;
        raw.hop_limit = to.global->hop_limit;
        std::ranges::copy(to.global->gid, raw.gid);
    }
    std::ranges::copy(mad, buffer.begin() + umad_size());
    return umad_send(descriptor_, agent_, buffer.data(), mad.size(), patience.timeout.count(), patience.retries) < 0
               ? errno
               : 0;
}

int Peer::read(int& length, Message& message, std::chrono::milliseconds wait) const {
    Bytes buffer(umad_size() + length);
    if (const int result = umad_recv(descriptor_, buffer.data(), &length, wait.count()); result < 0) return -result;
    buffer.resize(umad_size() + length);
    message = {{}, Bytes(buffer.begin() + umad_size(), buffer.end()), umad_status(buffer.data()) == ETIMEDOUT};
    return 0;
}

std::optional<Message> Peer::receive(std::chrono::milliseconds wait) const {
    Message message;
    int length = kMadSize;
    int error = read(length, message, wait);
    if (error == ENOSPC) error = read(length, message, wait);
    if (error != 0 && error != ETIMEDOUT) fail("umad_recv: error {}", error);
    return error == 0 ? std::optional(message) : std::nullopt;
}

}  // namespace weft::conformance
