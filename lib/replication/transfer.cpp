#include "replication/transfer.hpp"

namespace weft::replication {
namespace {

constexpr std::size_t kPieceSize = kAnswerSize - 1;
constexpr Duration kShortestWait = 500us;
constexpr Duration kLongestWait = 100ms;
constexpr Duration kLongestPacking = 60s;

}  // namespace

Bytes Supply::open(std::uint64_t held_image, SharedState state) {
    if (!*is_ready_) return answer_with(Verdict::not_yet).bytes;
    if (held_image == offer_->name) base_ = {offer_->name, std::move(offer_->image)};
    if (held_image != base_.name) base_ = {};
    offer_ = std::make_shared<Offer>(Offer{.name = random_number() | 1, .has_base = base_.name != 0});
    *is_ready_ = false;
    const auto pack = [offer = offer_, base = base_.image, encoder = encoder_, state = std::move(state),
                       stream = stream_] {
        offer->image = encoder->encode(state, stream);
        offer->patch = make_patch(base, offer->image);
    };
    scheduler_.offload(WorkQueue::queries, pack, [is_ready = is_ready_] { *is_ready = true; });
    return answer_with(Verdict::done).bytes;
}

Bytes Supply::describe() const {
    if (!*is_ready_) return answer_with(Verdict::not_yet).bytes;
    if (offer_->name == 0) return answer_with(Verdict::refused).bytes;
    Packer answer = answer_with(Verdict::done);
    return answer.add(offer_->name).add<std::uint8_t>(offer_->has_base).add<std::uint64_t>(offer_->patch.size()).bytes;
}

Bytes Supply::read(std::uint32_t offset) const {
    if (!*is_ready_ || offset >= offer_->patch.size()) return answer_with(Verdict::refused).bytes;
    const ByteView rest = ByteView(offer_->patch).subspan(offset);
    return answer_with(Verdict::done).append(rest.first(std::min(rest.size(), kPieceSize))).bytes;
}

TaskFor<Bytes> Fetcher::insist(Bytes request) {
    const Time limit = scheduler_.now() + kLongestPacking;
    for (Duration wait = kShortestWait; scheduler_.now() < limit; wait = std::min(2 * wait, kLongestWait)) {
        const CallResult result = co_await caller_.call(request);
        if (result.fault != CallResult::Fault::none) break;
        const Verdict verdict{result.answer.front()};
        if (verdict == Verdict::done) co_return Bytes(result.answer.begin() + 1, result.answer.end());
        if (verdict != Verdict::not_yet) break;
        Pause pause(scheduler_, wait);
        co_await pause;
    }
    co_return Bytes();
}

TaskFor<Fetcher::Result> Fetcher::fetch(Guid own_port) {
    struct Job {
        Bytes patch;
        std::shared_ptr<const Copy> copy;
        Result result;
    };
    own_port_ = own_port;
    const auto job = std::make_shared<Job>();
    Bytes call = request(Call::open).add(image_name_).bytes;
    Bytes answer = co_await insist(call);
    if (answer.empty()) co_return job->result;
    call = request(Call::describe).bytes;
    answer = co_await insist(call);
    if (answer.empty()) co_return job->result;
    Unpacker fields(answer);
    const auto name = fields.take<std::uint64_t>();
    job->copy = fields.take<std::uint8_t>() != 0 ? copy_ : std::make_shared<const Copy>();
    const auto size = fields.take<std::uint64_t>();
    if (size > kLargestPatch) {
        job->result.refusal = "it is too large";
        co_return job->result;
    }
    while (job->patch.size() < size) {
        call = request(Call::read).add<std::uint32_t>(job->patch.size()).bytes;
        answer = co_await insist(call);
        if (answer.empty()) co_return job->result;
        job->patch.insert(job->patch.end(), answer.begin(), answer.end());
    }
    job->patch.resize(size);
    Offload unpack(scheduler_, WorkQueue::queries, [job] {
        try {
            job->copy = std::make_shared<const Copy>(job->copy->patched(job->patch));
            job->result.is_done = true;
        } catch (const Error& error) {
            job->result.refusal = error.what();
        }
    });
    co_await unpack;
    // After a refusal the next patch starts from nothing, in case our own image is at fault.
    image_name_ = job->result.is_done ? name : 0;
    if (job->result.is_done) copy_ = job->copy;
    co_return job->result;
}

}  // namespace weft::replication
