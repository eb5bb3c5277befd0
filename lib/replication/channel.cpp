#include "replication/channel.hpp"

#include <sodium.h>

#include <cassert>

#include "replication/packing.hpp"

namespace weft::replication {
namespace {

/// "Wf", and a number.
constexpr std::uint32_t kChallengeModifier = 0x57660001;
constexpr std::uint32_t kSealedModifier = 0x57660002;
/// "WeftCopy"
constexpr std::uint64_t kChallengeMark = 0x57656674436f7079;
constexpr std::size_t kNonceSize = crypto_aead_chacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t kTagSize = crypto_aead_chacha20poly1305_ietf_ABYTES;
constexpr std::size_t kMostCallers = 1024;
static_assert(kNonceSize + kRequestSize + kTagSize == sizeof(Attribute) && kAnswerSize + kTagSize == sizeof(Attribute));

enum class Direction : std::uint8_t { request, answer };

void start_sodium() {
    static const int result = sodium_init();
    if (result < 0) fail("libsodium cannot start");
}

Key hash_of(ByteView message, ByteView key = {}) {
    Key hash;
    crypto_generichash(hash.data(), hash.size(), message.data(), message.size(), key.data(), key.size());
    return hash;
}

Key session_key(const Key& shared, const Challenge& challenge, Guid callee, Direction direction) {
    return hash_of(Packer().add(kFormat).append(challenge).add(callee).add(static_cast<std::uint8_t>(direction)).bytes,
                   shared);
}

/// Pads the text with zeros, so that it fills `sealed`.
void seal(const Key& key, ByteView nonce, Bytes text, std::span<std::uint8_t> sealed) {
    assert(text.size() <= sealed.size() - kTagSize);
    text.resize(sealed.size() - kTagSize);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed.data(), nullptr, text.data(), text.size(), nullptr, 0, nullptr,
                                              nonce.data(), key.data());
}

std::optional<Bytes> unseal(const Key& key, ByteView nonce, ByteView sealed) {
    Bytes text(sealed.size() - kTagSize);
    const int result = crypto_aead_chacha20poly1305_ietf_decrypt(text.data(), nullptr, nullptr, sealed.data(),
                                                                 sealed.size(), nullptr, 0, nonce.data(), key.data());
    if (result != 0) return std::nullopt;
    return text;
}

}  // namespace

Key shared_key(const Settings& settings) {
    start_sodium();
    const Bytes secret(settings.manager_secret.begin(), settings.manager_secret.end());
    if (!secret.empty()) return hash_of(secret);
    return hash_of(Packer().add(settings.sm_key).add(settings.sa_key).bytes);
}

std::uint64_t random_number() {
    start_sodium();
    std::uint64_t number = 0;
    randombytes_buf(&number, sizeof number);
    return number;
}

bool is_call(std::uint32_t modifier) { return modifier == kChallengeModifier || modifier == kSealedModifier; }

TaskFor<Reply> Caller::exchange(std::uint32_t modifier, Attribute data) {
    Reply result;
    Target target = target_;
    // A poll of the same manager must not wait for this.
    target.independent = true;
    Batch batch(smps_);
    batch.get(
        target, SmpAttribute::sm_info, modifier, [&](const Reply& reply) { result = reply; }, data);
    co_await batch.done();
    co_return result;
}

TaskFor<CallResult::Fault> Caller::ask_for_challenge() {
    const Reply reply = co_await exchange(kChallengeModifier, {});
    if (!reply.ok()) co_return CallResult::Fault::silent;
    Unpacker fields(reply.data.bytes);
    if (fields.take<std::uint64_t>() != kChallengeMark) co_return CallResult::Fault::no_channel;
    if (fields.take<std::uint8_t>() != kFormat) co_return CallResult::Fault::later_format;
    Challenge challenge;
    std::ranges::copy(fields.run(challenge.size()), challenge.begin());
    if (challenge != challenge_) ++session_;
    challenge_ = challenge;
    co_return CallResult::Fault::none;
}

TaskFor<CallResult> Caller::call_once(const Bytes& request) {
    if (count_ == UINT32_MAX) {
        name_ = random_number();
        count_ = 0;
    }
    ++count_;
    const Bytes nonce = Packer().add(name_).add(count_).bytes;
    Attribute data;
    std::ranges::copy(nonce, data.bytes.begin());
    seal(session_key(key_, *challenge_, callee_, Direction::request), nonce, request,
         std::span(data.bytes).subspan(kNonceSize));
    const Key answer_key = session_key(key_, *challenge_, callee_, Direction::answer);
    const Reply reply = co_await exchange(kSealedModifier, data);
    const std::optional<Bytes> answer = reply.ok() ? unseal(answer_key, nonce, reply.data.bytes) : std::nullopt;
    CallResult result;
    if (answer)
        result.answer = *answer;
    else
        result.fault = reply.answered ? CallResult::Fault::other_key : CallResult::Fault::silent;
    co_return result;
}

TaskFor<CallResult> Caller::call(Bytes request) {
    CallResult result;
    if (challenge_) {
        result = co_await call_once(request);
        // The callee may only have been restarted.
        if (result.fault != CallResult::Fault::other_key) co_return result;
    }
    result.fault = co_await ask_for_challenge();
    if (result.fault == CallResult::Fault::none) result = co_await call_once(request);
    co_return result;
}

void Callee::start_anew() {
    start_sodium();
    randombytes_buf(challenge_.data(), challenge_.size());
    last_calls_.clear();
}

std::optional<Attribute> Callee::answer(Guid own_port, std::uint32_t modifier, const Attribute& request) {
    Attribute result;
    if (modifier == kChallengeModifier) {
        std::ranges::copy(Packer().add(kChallengeMark).add(kFormat).append(challenge_).bytes, result.bytes.begin());
        return result;
    }
    // To forget only one caller would let its calls be replayed.
    if (last_calls_.size() > kMostCallers) start_anew();
    const ByteView nonce = ByteView(request.bytes).first(kNonceSize);
    const std::optional<Bytes> text = unseal(session_key(key_, challenge_, own_port, Direction::request), nonce,
                                             ByteView(request.bytes).subspan(kNonceSize));
    if (!text) return std::nullopt;
    Unpacker fields(nonce);
    const auto name = fields.take<std::uint64_t>();
    const auto count = fields.take<std::uint32_t>();
    const LastCall last = last_calls_[name];
    if (count == 0 || count < last.count) return std::nullopt;
    if (count == last.count) return last.answer;
    seal(session_key(key_, challenge_, own_port, Direction::answer), nonce, serve_(*text), result.bytes);
    last_calls_[name] = {count, result};
    return result;
}

}  // namespace weft::replication
