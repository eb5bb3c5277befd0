// The transport over libibumad. SMPs and SA traffic have a descriptor each, so that a storm of queries cannot
// delay a sweep. Each descriptor has a thread blocked in umad_recv: that works on the kernel and also under
// preloaded simulators, whose descriptors no reactor can watch.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "transport/transport.hpp"

namespace weft {

class UmadTransport final : public Transport {
public:
    /// How soon a reader notices that it should stop.
    static constexpr std::chrono::milliseconds kReadTimeout{100};

    /// `gsi` is for an adapter that has QP1 on another device than QP0 and issm.
    UmadTransport(const LocalPort& port, Scheduler& scheduler, const std::optional<LocalPort>& gsi = {})
        : scheduler_(scheduler), smp_{port}, administration_{gsi.value_or(port)} {}
    ~UmadTransport() override { close(); }

    LocalPort local_port() const override { return smp_.port; }
    void open(Receiver receiver) override;
    void close() override;
    std::error_code send(const Address& to, ByteView mad, Patience patience) override;

    bool is_open() const { return smp_.descriptor >= 0 || administration_.descriptor >= 0; }
    /// The part of `close` that waits for no reader: it clears IsSM, and the receiver is not called again.
    void stop_receiving();

private:
    struct Channel {
        LocalPort port;
        int descriptor = -1;
        std::map<MadClass, int> agents;
        std::jthread reader;
    };
    using Deliver = std::function<void(Message&&)>;

    static void open_channel(Channel& channel);
    void register_agent(Channel& channel, MadClass mad_class, std::initializer_list<Method> methods);
    void claim_port();
    void claim_is_sm();
    void start_reader(Channel& channel, Deliver deliver);

    Scheduler& scheduler_;
    /// Messages that are still queued on the loop when we close find it expired.
    std::shared_ptr<Receiver> receiver_;
    /// Held while the receiver is called off the loop.
    std::mutex receiving_;
    Channel smp_;
    Channel administration_;
    int is_sm_descriptor_ = -1;
};

}  // namespace weft
