// An open umad or issm device: the system calls of `ib_umad`, over the simulator's MAD layer.
#pragma once

#include <rdma/ib_user_mad.h>

#include <deque>

#include "sim/endpoint.hpp"
#include "tools/weft-sim/protocol.hpp"

namespace weft::sim {

class UmadFile {
public:
    /// Throws an Error if there are no descriptors left.
    UmadFile(Network& network, PortRef port);
    UmadFile(const UmadFile&) = delete;
    UmadFile& operator=(const UmadFile&) = delete;
    ~UmadFile();

    /// For the program: readable whenever `read` would not say EAGAIN, and hung up once the simulation has gone.
    int descriptor() const { return poll_pair_[0]; }
    /// Makes this an issm device. False if another program holds it.
    bool hold_is_sm() { return device_.hold_is_sm(); }

    Reply read(std::size_t room);
    Reply write(std::string_view data);
    Reply control(std::uint32_t request, std::string_view structure);

private:
    struct Agent {
        std::unique_ptr<Endpoint> endpoint;
        bool uses_rmpp = false;
    };
    struct Unread {
        ib_user_mad_hdr header;
        Bytes mad;
    };

    std::size_t header_size() const;
    int register_agent(ib_user_mad_reg_req2& request);
    Reply register_old_style(std::string_view structure);
    Reply register_new_style(std::string_view structure);
    void enqueue(std::uint32_t agent, const Message& message);
    void make_readable();

    Network& network_;
    PortRef port_;
    Endpoint device_;
    std::array<Agent, 32> agents_;
    std::deque<Unread> unread_;
    std::array<int, 2> poll_pair_{};
    bool has_pkey_index_ = false;
    bool was_used_ = false;
    bool removed_ = false;
};

}  // namespace weft::sim
