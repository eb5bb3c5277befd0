#include "tools/weft-sim/adapter_socket.hpp"

#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <sys/stat.h>

#include "base/error.hpp"
#include "sim/adapter.hpp"
#include "tools/weft-sim/adapter_frames.h"

namespace weft::sim {
namespace {

/// A machine that has stopped reading loses packets beyond this.
constexpr std::size_t kLargestBacklog = std::size_t{16} << 20;

template <typename Plain>
ByteView view_of(const Plain& plain) {
    return {reinterpret_cast<const std::uint8_t*>(&plain), sizeof plain};
}

template <typename Plain>
Plain plain_from(const Bytes& bytes) {
    Plain plain{};
    std::memcpy(&plain, bytes.data(), sizeof plain);
    return plain;
}

/// Linux has one bit for each speed: SDR, DDR, QDR, FDR10, and then the extended ones.
std::uint32_t linux_speed(const Port& port) {
    if (const unsigned extended = port.info[IB_PORT_LINK_SPEED_EXT_ACTIVE_F]) return extended << 4;
    return port.fdr10 ? 8 : port.info[IB_PORT_LINK_SPEED_ACTIVE_F];
}

weft_port port_frame(const Fabric& fabric, PortRef ref, const PortView& view, const PortEvents& events) {
    weft_port frame{};
    frame.events = events.down * WEFT_EVENT_DOWN | events.lid * WEFT_EVENT_LID | events.gids * WEFT_EVENT_GIDS |
                   events.pkeys * WEFT_EVENT_PKEYS | events.active * WEFT_EVENT_ACTIVE |
                   events.reregister * WEFT_EVENT_REREGISTER;
    frame.speed = linux_speed(fabric[ref]);
    frame.pkey_count = std::min<std::size_t>(view.partition_cap, WEFT_MOST_PKEYS);
    frame.gid_count = std::min<std::size_t>(view.guids.size(), WEFT_MOST_GIDS);
    frame.node_guid = view.node_guid;
    frame.system_guid = fabric[ref.node].info.wide(IB_NODE_SYSTEM_GUID_F);
    std::copy_n(view.description.begin(), std::min(view.description.size(), sizeof frame.description),
                frame.description);
    std::ranges::copy(view.info.bytes, frame.port_info);
    std::copy_n(view.pkeys.begin(), std::min<std::size_t>(view.pkeys.size(), frame.pkey_count), frame.pkeys);
    std::copy_n(view.guids.begin(), frame.gid_count, frame.guids);
    return frame;
}

weft_datagram datagram_frame(const Datagram& datagram) {
    const Address& peer = datagram.peer;
    const GlobalRoute global = peer.global.value_or(GlobalRoute{});
    weft_datagram frame{};
    frame.local_qp = datagram.local_qp;
    frame.remote_qp = peer.qp;
    frame.qkey = datagram.qkey;
    frame.flow_label = global.flow_label;
    frame.remote_lid = peer.lid;
    frame.local_lid = datagram.local_lid;
    frame.pkey_index = peer.pkey_index;
    frame.pkey = datagram.pkey;
    frame.sl = peer.sl;
    frame.path_bits = peer.path_bits;
    frame.has_grh = peer.global.has_value();
    frame.hop_limit = global.hop_limit;
    frame.traffic_class = global.traffic_class;
    std::ranges::copy(global.gid, frame.remote_gid);
    std::ranges::copy(datagram.local_gid, frame.local_gid);
    return frame;
}

Datagram datagram_from(const Bytes& body) {
    const auto frame = plain_from<weft_datagram>(body);
    Address peer{frame.remote_lid, frame.remote_qp, frame.sl, frame.path_bits, frame.pkey_index};
    if (frame.has_grh)
        peer.global = {std::to_array(frame.remote_gid), frame.flow_label, frame.gid_index, frame.hop_limit,
                       frame.traffic_class};
    return {peer, frame.local_qp, frame.qkey, Bytes(body.begin() + sizeof frame, body.end())};
}

}  // namespace

class AdapterSocket::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Network& network, PortRef port, std::uint16_t vport, boost::asio::local::stream_protocol::socket socket)
        : network_(network), port_(port), vport_(vport), socket_(std::move(socket)) {}

    void await_frame() {
        boost::asio::async_read(socket_, boost::asio::buffer(&frame_, sizeof frame_), then(&Connection::await_body));
    }

private:
    using Handler = std::function<void(const boost::system::error_code&, std::size_t)>;

    Handler then(void (Connection::*step)()) {
        return [self = shared_from_this(), step](const boost::system::error_code& error, std::size_t) {
            if (error) return self->hang_up();
            (*self.*step)();
        };
    }

    void hang_up() {
        adapter_.reset();
        boost::system::error_code ignored;
        socket_.close(ignored);
    }

    void await_body() {
        if (frame_.size > WEFT_LARGEST_BODY) return hang_up();
        body_.resize(frame_.size);
        boost::asio::async_read(socket_, boost::asio::buffer(body_), then(&Connection::serve));
    }

    void serve() {
        if (frame_.kind == WEFT_FRAME_HELLO)
            start_adapter();
        else if (adapter_ && frame_.kind == WEFT_FRAME_DATAGRAM && body_.size() >= sizeof(weft_datagram))
            adapter_->send(datagram_from(body_));
        else if (adapter_ && frame_.kind == WEFT_FRAME_SMP && body_.size() == kMadSize)
            adapter_->run_smp(Mad::from(body_), [this](const std::optional<Mad>& answer) {
                put(WEFT_FRAME_ANSWER, answer ? ByteView(answer->bytes) : ByteView());
            });
        else if (adapter_ && frame_.kind == WEFT_FRAME_CAPABILITIES && body_.size() == sizeof(weft_capabilities))
            change_capabilities(plain_from<weft_capabilities>(body_));
        else
            return hang_up();
        await_frame();
    }

    void start_adapter() {
        const auto receive = [this](const Datagram& datagram) {
            if (waiting_.size() < kLargestBacklog)
                put(WEFT_FRAME_DATAGRAM, view_of(datagram_frame(datagram)), datagram.payload);
        };
        const auto show_port = [this](const PortEvents& events) {
            weft_port frame = port_frame(network_.fabric(), port_, adapter_->look(), events);
            frame.is_virtual = vport_ != 0;
            put(WEFT_FRAME_PORT, view_of(frame));
        };
        adapter_.emplace(network_, port_, Driver{receive, show_port}, vport_);
        show_port({});
    }

    void change_capabilities(const weft_capabilities& change) {
        const bool is_done = adapter_->change_capabilities(change.set, change.clear);
        put(WEFT_FRAME_ANSWER, is_done ? view_of(change) : ByteView());
    }

    void put(weft_frame_kind kind, ByteView body, ByteView payload = {}) {
        const weft_frame frame{kind, static_cast<std::uint32_t>(body.size() + payload.size())};
        for (const ByteView part : {view_of(frame), body, payload})
            waiting_.insert(waiting_.end(), part.begin(), part.end());
        if (writing_.empty()) write_waiting();
    }

    void write_waiting() {
        writing_ = std::exchange(waiting_, {});
        if (writing_.empty()) return;
        boost::asio::async_write(socket_, boost::asio::buffer(writing_), then(&Connection::write_waiting));
    }

    Network& network_;
    PortRef port_;
    std::uint16_t vport_;
    boost::asio::local::stream_protocol::socket socket_;
    weft_frame frame_{};
    Bytes body_;
    Bytes writing_;
    Bytes waiting_;
    std::optional<Adapter> adapter_;
};

AdapterSocket::AdapterSocket(boost::asio::io_context& io, Network& network, NodeId node, std::filesystem::path path,
                             std::uint16_t vport)
    : acceptor_(io), network_(network), port_{node, 1}, vport_(vport), path_(std::move(path)) {
    if (network.fabric()[node].type != NodeType::adapter) fail("{} is no adapter", network.fabric()[node].name());
    if (vport_ != 0 && !network.virtual_ports(port_).contains(vport_))
        fail("{} has no virtual port {}", network.fabric().name(port_), vport_);
    if (path_.native().size() >= sizeof(sockaddr_un::sun_path)) fail("{} is too long for a socket", path_.string());
    acceptor_.open();
    fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
    boost::system::error_code error;
    const mode_t mask = umask(S_IRWXG | S_IRWXO);
    acceptor_.bind(path_.native(), error);
    umask(mask);
    if (error) fail("cannot create the socket {}: {}", path_.string(), error.message());
    acceptor_.listen();
    accept();
}

AdapterSocket::~AdapterSocket() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
}

void AdapterSocket::accept() {
    acceptor_.async_accept([this](const boost::system::error_code& error, auto socket) {
        if (error == boost::asio::error::operation_aborted) return;
        if (error) fail("cannot accept a machine at {}: {}", path_.string(), error.message());
        if (connection_.expired()) {
            fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
            const auto connection = std::make_shared<Connection>(network_, port_, vport_, std::move(socket));
            connection_ = connection;
            connection->await_frame();
        }
        accept();
    });
}

}  // namespace weft::sim
