// A socket through which a virtual machine's driver uses one host port, in the frames of adapter_frames.h.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include <filesystem>

#include "sim/network.hpp"

namespace weft::sim {

/// Serves one machine at a time. Connections live in the io_context, which must therefore die before the network does.
class AdapterSocket {
public:
    /// `vport` 0 is the physical port. Throws an Error if the node is no adapter or lacks that virtual port, or if the
    /// socket cannot be made.
    AdapterSocket(boost::asio::io_context& io, Network& network, NodeId node, std::filesystem::path path,
                  std::uint16_t vport = 0);
    AdapterSocket(const AdapterSocket&) = delete;
    AdapterSocket& operator=(const AdapterSocket&) = delete;
    ~AdapterSocket();

private:
    class Connection;

    void accept();

    boost::asio::local::stream_protocol::acceptor acceptor_;
    Network& network_;
    PortRef port_;
    std::uint16_t vport_;
    std::filesystem::path path_;
    std::weak_ptr<Connection> connection_;
};

}  // namespace weft::sim
