// The simulation's socket: devices and sysfs for preloaded programs, and commands for weft-sim itself.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "tools/weft-sim/options.hpp"
#include "tools/weft-sim/protocol.hpp"
#include "tools/weft-sim/sysfs.hpp"

namespace weft::sim {

/// Called once, now or later.
using Respond = std::function<void(Reply)>;
/// May throw an Error in place of responding.
using CommandHandler = std::function<void(const Words&, const Respond&)>;

/// Connections live in the io_context, which must therefore die before the network does.
class Server {
public:
    Server(boost::asio::io_context& io, Network& network, const std::filesystem::path& directory,
           CommandHandler on_command);

private:
    class Connection;

    void accept();
    NodeId node_named(const std::string& name);

    boost::asio::local::stream_protocol::acceptor acceptor_;
    Network& network_;
    Sysfs sysfs_;
    CommandHandler on_command_;
    std::map<std::string, NodeId> nodes_;
};

}  // namespace weft::sim
