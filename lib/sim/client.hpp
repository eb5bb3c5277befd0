#pragma once

#include "sim/network.hpp"
#include "transport/transport.hpp"

namespace weft::sim {

class Endpoint;
/// Gets the answer, a whole table as one message, or a message with `timed_out` set.
using OnAnswer = std::function<void(const Message&)>;

/// A program on a host that sends MADs of any class. An answer arrives only if it was addressed correctly: from the
/// LID that was asked, to this QP, on the request's SL and partition, with a GRH exactly if the request had one.
class Client {
public:
    /// SMPs leave from QP 0, everything else from `qp`.
    Client(Network& network, PortRef port, std::uint32_t qp = 1);
    /// As a virtual port it has that port's LID, GID and P_Keys, sends no SMP, and is heard only while that is Active.
    Client(Network& network, PortRef port, Function function, std::uint32_t qp = 1);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    /// Where this port has been told that the SA is: its SM LID and SL, QP 1, P_Key index 0.
    /// A function that requires a GRH has one to the SA's well-known GID. Others may add `global` themselves.
    Address administrator() const;
    /// A TID of 0 is replaced by a fresh one. `on_answer` is called once, later, unless the send fails, the timeout
    /// is 0, or the client is destroyed first.
    std::error_code send(const Address& to, ByteView mad, Patience patience, OnAnswer on_answer);
    /// Claims the SA Reports that come to this port and QP, which only one client can. Answer each with `send`, to
    /// its sender and without a timeout.
    void listen(OnAnswer on_report);

private:
    const Fabric& fabric_;
    PortRef port_;
    Function function_;
    std::unique_ptr<Endpoint> endpoint_;
    std::uint32_t next_tid_ = 0x40000000;
};

}  // namespace weft::sim
