// One stream from one manager to another. The side that wants it asks for each piece in turn, so one SMP is under way
// at a time, and patches are made and read off the loop.
#pragma once

#include "replication/calls.hpp"
#include "replication/channel.hpp"
#include "replication/state_image.hpp"

namespace weft::replication {

class Supply {
public:
    /// `encoder` is used on the queue for queries only.
    Supply(Scheduler& scheduler, std::shared_ptr<StateEncoder> encoder, Stream stream)
        : scheduler_(scheduler), encoder_(std::move(encoder)), stream_(stream) {}

    Bytes open(std::uint64_t held_image, SharedState state);
    Bytes describe() const;
    Bytes read(std::uint32_t offset) const;

private:
    struct Offer {
        std::uint64_t name = 0;
        Image image;
        bool has_base = false;
        Bytes patch;
    };

    Scheduler& scheduler_;
    std::shared_ptr<StateEncoder> encoder_;
    Stream stream_;
    /// What the other side has said that it holds.
    Offer base_;
    std::shared_ptr<Offer> offer_ = std::make_shared<Offer>();
    /// Until then the offer belongs to the queue.
    std::shared_ptr<bool> is_ready_ = std::make_shared<bool>(true);
};

class Fetcher {
public:
    struct Result {
        bool is_done = false;
        /// Why a copy that has arrived is refused. If it is empty too, the other side did not go on answering.
        std::string refusal;
    };

    Fetcher(SweepContext& context, const Key& key, Guid supplier, const Target& target, Stream stream)
        : scheduler_(context.scheduler), caller_(context.smps, key, supplier, target), stream_(stream) {}

    TaskFor<Result> fetch(Guid own_port);
    /// As last fetched.
    const SharedState& state() const { return copy_->state; }

private:
    /// The answer's own fields, once the verdict is `done`. Empty if it never is.
    TaskFor<Bytes> insist(Bytes request);
    Packer request(Call call) const { return request_for(call, own_port_).add(static_cast<std::uint8_t>(stream_)); }

    Scheduler& scheduler_;
    Caller caller_;
    Stream stream_;
    Guid own_port_ = 0;
    std::shared_ptr<const Copy> copy_ = std::make_shared<const Copy>();
    std::uint64_t image_name_ = 0;
};

}  // namespace weft::replication
