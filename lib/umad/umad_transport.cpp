#include "umad/umad_transport.hpp"

#include <boost/container/small_vector.hpp>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <mutex>

#include "base/error.hpp"
#include "mad/constants.hpp"

namespace weft {
namespace {

Address from_umad(const ib_mad_addr_t& raw) {
    Address address{be16toh(raw.lid), be32toh(raw.qpn), raw.sl, raw.path_bits, raw.pkey_index, {}};
    if (raw.grh_present) {
        address.global = GlobalRoute{{}, be32toh(raw.flow_label), raw.gid_index, raw.hop_limit, raw.traffic_class};
        std::ranges::copy(raw.gid, address.global->gid.begin());
    }
    return address;
}

ib_mad_addr_t to_umad(const Address& address) {
    ib_mad_addr_t raw{};
    raw.lid = htobe16(address.lid);
    raw.qpn = htobe32(address.qp);
    raw.qkey = htobe32(address.qp == 0 ? 0 : kGeneralQKey);
    raw.sl = address.sl;
    raw.path_bits = address.path_bits;
    raw.pkey_index = address.pkey_index;
    if (const auto& global = address.global) {
        raw.grh_present = 1;
        raw.flow_label = htobe32(global->flow_label);
        raw.gid_index = global->gid_index;
        raw.hop_limit = global->hop_limit;
        raw.traffic_class = global->traffic_class;
        std::ranges::copy(global->gid, raw.gid);
    }
    return raw;
}

/// Reads until asked to stop, and returns 0, or until the device fails, and returns the errno.
int read_messages(int descriptor, const std::stop_token& stop, const std::function<void(Message&&)>& deliver) {
    Bytes buffer(umad_size() + kMadSize);
    while (!stop.stop_requested()) {
        int length = static_cast<int>(buffer.size() - umad_size());
        errno = 0;
        const int result = umad_recv(descriptor, buffer.data(), &length, UmadTransport::kReadTimeout.count());
        if (result >= 0) {
            const auto* mad = static_cast<const std::uint8_t*>(umad_get_mad(buffer.data()));
            deliver({from_umad(*umad_get_mad_addr(buffer.data())), Bytes(mad, mad + std::max(length, 0)),
                     umad_status(buffer.data()) != 0});
        } else if (result == -ENOSPC) {
            buffer.resize(umad_size() + length);  // The message stays queued until it fits.
        } else if (result != -ETIMEDOUT && result != -EAGAIN && errno != EINTR) {
            return -result;
        }
    }
    return 0;
}

/// Carries SMPs from their reader to the loop, which is woken once for all that come while it is busy.
class Inbox {
public:
    /// Returns whether the loop has to be told.
    bool put(Message&& message) {
        const std::scoped_lock lock(mutex_);
        messages_.push_back(std::move(message));
        return messages_.size() == 1;
    }
    std::vector<Message> take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(messages_, {});
    }

private:
    std::mutex mutex_;
    std::vector<Message> messages_;
};

[[noreturn]] void refuse(const LocalPort& port, std::string_view what, int error, std::string_view advice) {
    fail("{} port {}: cannot {}: {} (errno {}); {}", port.device, port.number, what, std::strerror(error), error,
         advice);
}

}  // namespace

void UmadTransport::open(Receiver receiver) {
    try {
        if (!receiver.only_watches) {
            claim_port();
        } else {
            open_channel(smp_);
            register_agent(smp_, MadClass::directed, {});
        }
    } catch (const Error&) {
        close();
        throw;
    }
    receiver_ = std::make_shared<Receiver>(std::move(receiver));
    start_reader(smp_, [this, weak = std::weak_ptr(receiver_), inbox = std::make_shared<Inbox>()](Message&& message) {
        if (!inbox->put(std::move(message))) return;
        scheduler_.post([weak, inbox] {
            for (const Message& next : inbox->take())
                if (const auto alive = weak.lock()) alive->smp(next);
        });
    });
    if (!receiver_->only_watches)
        start_reader(administration_, [this](Message&& message) {
            const std::scoped_lock lock(receiving_);
            if (receiver_) receiver_->administration(message);
        });
}

void UmadTransport::claim_port() {
    open_channel(smp_);
    register_agent(smp_, MadClass::directed, {Method::get, Method::set});
    register_agent(smp_, MadClass::lid_routed, {Method::get, Method::set, Method::trap});
    open_channel(administration_);
    register_agent(
        administration_, MadClass::administration,
        {Method::get, Method::set, Method::get_table, Method::get_trace_table, Method::get_multi, Method::remove});
    for (const MadClass asked : {MadClass::performance, MadClass::congestion})
        register_agent(administration_, asked, {});
    claim_is_sm();
}

void UmadTransport::open_channel(Channel& channel) {
    errno = 0;
    const int result = umad_open_port(channel.port.device.c_str(), channel.port.number);
    if (result < 0)
        refuse(channel.port, "open the umad device", errno ? errno : -result,
               "load ib_umad, and check access to /dev/infiniband");
    channel.descriptor = result;
}

void UmadTransport::register_agent(Channel& channel, MadClass mad_class, std::initializer_list<Method> methods) {
    std::array<long, 16 / sizeof(long)> mask{};
    for (const Method method : methods) mask[0] |= 1L << static_cast<unsigned>(method);
    const bool is_sa = mad_class == MadClass::administration;
    const int version = static_cast<int>(Mad::request(mad_class, Method::get, 0)[IB_MAD_CLASSVER_F]);
    const int agent = umad_register(channel.descriptor, static_cast<int>(mad_class), version, is_sa ? 1 : 0,
                                    mask[0] ? mask.data() : nullptr);
    // The result is -EPERM whatever went wrong; errno has the cause.
    const int error = errno;
    const bool is_smp = &channel == &smp_;
    const char* without_qp = is_smp ? "this port has no QP0, as on a virtual function: choose another with -g"
                                    : "this port has no QP1, and no other device has its GUID and IsSMdisabled";
    if (agent < 0)
        refuse(channel.port, is_smp ? "register for SMPs" : "register for SA requests", error,
               error == EPROTONOSUPPORT ? without_qp : "is another subnet manager running on this port?");
    channel.agents[mad_class] = agent;
}

void UmadTransport::claim_is_sm() {
    std::array<char, PATH_MAX> path{};
    const int result = umad_get_issm_path(smp_.port.device.c_str(), smp_.port.number, path.data(), path.size());
    if (result < 0) refuse(smp_.port, "find the issm device", -result, "load ib_umad");
    is_sm_descriptor_ = ::open(path.data(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (const int error = errno; is_sm_descriptor_ < 0)
        refuse(smp_.port, fmt::format("open {}", path.data()), error,
               error == EAGAIN ? "another subnet manager is running on this port" : "check access to it");
}

void UmadTransport::start_reader(Channel& channel, Deliver deliver) {
    if (channel.descriptor < 0) return;
    channel.reader = std::jthread([this, descriptor = channel.descriptor, deliver = std::move(deliver),
                                   weak = std::weak_ptr(receiver_)](const std::stop_token& stop) {
        const int error = read_messages(descriptor, stop, deliver);
        if (error == 0) return;
        scheduler_.post([weak, error] {
            if (const auto alive = weak.lock()) alive->lost(std::strerror(error));
        });
    });
}

void UmadTransport::stop_receiving() {
    for (Channel* channel : {&smp_, &administration_}) channel->reader.request_stop();
    if (is_sm_descriptor_ >= 0) ::close(std::exchange(is_sm_descriptor_, -1));
    const std::scoped_lock lock(receiving_);
    receiver_.reset();
}

void UmadTransport::close() {
    stop_receiving();
    for (Channel* channel : {&smp_, &administration_}) channel->reader = {};
    for (Channel* channel : {&smp_, &administration_}) {
        for (const auto& [mad_class, agent] : std::exchange(channel->agents, {}))
            umad_unregister(channel->descriptor, agent);
        if (channel->descriptor >= 0) umad_close_port(std::exchange(channel->descriptor, -1));
    }
}

std::error_code UmadTransport::send(const Address& to, ByteView mad, Patience patience) {
    const Mad header = Mad::from(mad);
    const Channel& channel = header.is_smp() ? smp_ : administration_;
    const auto agent = channel.agents.find(header.mad_class());
    if (agent == channel.agents.end()) return std::make_error_code(std::errc::no_such_device);
    boost::container::small_vector<std::uint8_t, 2 * kMadSize> buffer(umad_size() + std::max(mad.size(), kMadSize));
    *umad_get_mad_addr(buffer.data()) = to_umad(to);
    std::ranges::copy(mad, static_cast<std::uint8_t*>(umad_get_mad(buffer.data())));
    const int result = umad_send(channel.descriptor, agent->second, buffer.data(), static_cast<int>(mad.size()),
                                 static_cast<int>(patience.timeout.count()), static_cast<int>(patience.retries));
    return result < 0 ? std::error_code(errno ? errno : EIO, std::generic_category()) : std::error_code{};
}

}  // namespace weft
