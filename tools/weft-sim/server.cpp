#include "tools/weft-sim/server.hpp"

#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <sys/stat.h>

#include "base/error.hpp"
#include "model/lookup.hpp"
#include "tools/weft-sim/umad_file.hpp"

namespace weft::sim {

using Socket = boost::asio::local::stream_protocol::socket;

class Server::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Server& server, Socket socket) : server_(server), socket_(std::move(socket)) {}

    void await_call() {
        boost::asio::async_read(socket_, boost::asio::buffer(&call_, sizeof call_), then(&Connection::await_payload));
    }

private:
    using Handler = std::function<void(const boost::system::error_code&, std::size_t)>;

    /// A failure drops the last reference, which closes the device.
    Handler then(void (Connection::*step)()) {
        return [self = shared_from_this(), step](const boost::system::error_code& error, std::size_t) {
            if (!error) (*self.*step)();
        };
    }

    void await_payload() {
        if (call_.size > kLongestPayload) return;
        payload_.resize(call_.size);
        boost::asio::async_read(socket_, boost::asio::buffer(payload_), then(&Connection::serve));
    }

    void serve() {
        try {
            if (call_.operation != Operation::command) return respond(system_call());
            server_.on_command_(unpack(payload_),
                                [self = shared_from_this()](Reply reply) { self->respond(std::move(reply)); });
        } catch (const std::runtime_error& error) {
            respond({ENODEV, error.what()});
        }
    }

    Reply system_call() {
        switch (call_.operation) {
            case Operation::refresh_sysfs: return {0, server_.sysfs_.refresh(server_.node_named(payload_))};
            case Operation::open_umad:
            case Operation::open_issm: return open_file();
            case Operation::read: return file_ ? file_->read(call_.argument) : Reply{EBADF};
            case Operation::write: return file_ ? file_->write(payload_) : Reply{EBADF};
            case Operation::ioctl: return file_ ? file_->control(call_.argument, payload_) : Reply{EBADF};
            default: return {ENOSYS};
        }
    }

    Reply open_file() {
        Network& network = server_.network_;
        const NodeId node = server_.node_named(payload_);
        const std::vector<PortRef> ports = umad_ports(network.fabric(), node);
        if (call_.argument >= ports.size()) return {ENOENT};
        if (!network.is_powered(node)) return {ENODEV};
        auto file = std::make_unique<UmadFile>(network, ports[call_.argument]);
        if (call_.operation == Operation::open_issm && !file->hold_is_sm()) return {EAGAIN};
        file_ = std::move(file);
        return {0, {}, file_->descriptor()};
    }

    /// The header never has to wait, since the caller has read all of the last reply.
    void respond(Reply reply) {
        ReplyEnvelope envelope{{reply.error, static_cast<std::uint32_t>(reply.payload.size())}};
        if (reply.descriptor >= 0) {
            cmsghdr* rights = CMSG_FIRSTHDR(&envelope.message);
            *rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
            std::memcpy(CMSG_DATA(rights), &reply.descriptor, sizeof(int));
        } else {
            envelope.message.msg_controllen = 0;
        }
        if (sendmsg(socket_.native_handle(), &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0) return;
        payload_ = std::move(reply.payload);
        boost::asio::async_write(socket_, boost::asio::buffer(payload_), then(&Connection::await_call));
    }

    Server& server_;
    Socket socket_;
    CallHeader call_{};
    std::string payload_;
    std::unique_ptr<UmadFile> file_;
};

Server::Server(boost::asio::io_context& io, Network& network, const std::filesystem::path& directory,
               CommandHandler on_command)
    : acceptor_(io), network_(network), sysfs_(network, directory / "sysfs"), on_command_(std::move(on_command)) {
    // Whoever can connect can start programs as us.
    const mode_t mask = umask(S_IRWXG | S_IRWXO);
    const int descriptor = simulation_socket(directory, bind);
    umask(mask);
    if (descriptor < 0) fail("cannot create a socket in {}: {}", directory.string(), std::strerror(errno));
    acceptor_.assign({}, descriptor);
    acceptor_.listen();
    accept();
}

void Server::accept() {
    acceptor_.async_accept([this](const boost::system::error_code& error, Socket socket) {
        if (error == boost::asio::error::operation_aborted) return;
        if (error) fail("cannot accept another program: {}", error.message());
        fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
        std::make_shared<Connection>(*this, std::move(socket))->await_call();
        accept();
    });
}

/// Remembered, since a program names its node for each file that it reads.
NodeId Server::node_named(const std::string& name) {
    if (!nodes_.contains(name)) nodes_.emplace(name, find_node(network_.fabric(), name));
    return nodes_.at(name);
}

}  // namespace weft::sim
