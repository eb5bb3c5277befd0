// Values as bytes. Numbers and counts are varints, and a struct is the fields that its `fields_of` ties, in order.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <tuple>

#include "base/error.hpp"
#include "base/wall_time.hpp"
#include "mad/attribute.hpp"

namespace weft::history {

/// Stored bytes that make no sense.
struct Malformed : Error {
    using Error::Error;
};

/// The file is not what was written.
struct Damaged : Malformed {
    using Malformed::Malformed;
};

inline void expect(bool is_true, const char* what) {
    if (!is_true) throw Malformed(fmt::format("a record has a bad {}", what));
}

/// In the year 2248. Up to here, no difference of two times overflows as nanoseconds.
constexpr WallTime kLatest{std::chrono::milliseconds(std::int64_t{1} << 43)};
inline WallTime bounded(WallTime time) { return std::clamp(time, WallTime{}, kLatest); }

/// Control characters become blanks, so that a changed file cannot steer a terminal.
inline std::string as_sentence(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    return text;
}

inline ByteView bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The first argument of each `fields_of`, by which it is found.
struct Layout {};
template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

template <typename T, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

class Packer {
public:
    void number(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) bytes.push_back(value | 0x80);
        bytes.push_back(value);
    }
    void raw(ByteView view) { bytes.insert(bytes.end(), view.begin(), view.end()); }
    void sized(ByteView view) {
        number(view.size());
        raw(view);
    }
    template <typename... Values>
    void put(const Values&... values) {
        (put_one(values), ...);
    }

    Bytes bytes;

private:
    void put_one(const std::string& text) { sized(bytes_of(text)); }
    void put_one(const Attribute& attribute) { raw(attribute.bytes); }
    void put_one(WallTime time) { number(bounded(time).time_since_epoch().count()); }
    void put_one(std::chrono::nanoseconds length) { number(std::max<std::int64_t>(length.count(), 0)); }

    template <typename T>
    void put_one(const T& value) {
        if constexpr (std::is_unsigned_v<T> || std::is_enum_v<T>) {
            number(static_cast<std::uint64_t>(value));
        } else if constexpr (kIsA<T, std::optional> || kIsA<T, std::shared_ptr>) {
            number(value ? 1 : 0);
            if (value) put_one(*value);
        } else if constexpr (requires { sizeof(std::tuple_size<T>); }) {
            std::apply([&](const auto&... each) { this->put(each...); }, value);
        } else if constexpr (requires { value.begin(); }) {
            number(value.size());
            for (const auto& each : value) put_one(each);
        } else {
            put_one(fields_of(Layout{}, value));
        }
    }
};

/// Trusts nothing, and throws Malformed. The caller checks the values of enums.
class Unpacker {
public:
    enum class Strings { exact, sentences };

    explicit Unpacker(ByteView bytes, Strings strings = Strings::exact) : rest_(bytes), strings_(strings) {}

    bool empty() const { return rest_.empty(); }
    ByteView raw(std::uint64_t size) {
        expect(size <= rest_.size(), "length");
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }
    ByteView sized() { return raw(number()); }
    std::uint64_t number(std::uint64_t most = UINT64_MAX) {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            expect(shift < 64, "number");
            const std::uint64_t byte = raw(1).front();
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80) break;
        }
        expect(value <= most, "number");
        return value;
    }
    /// Of things that take at least a byte each.
    std::size_t count() { return number(std::min(rest_.size(), kMostItems)); }
    template <typename... Values>
    void get(Values&&... values) {
        (get_one(values), ...);
    }
    template <typename T>
    T take() {
        T value{};
        get_one(value);
        return value;
    }

private:
    static constexpr std::size_t kMostItems = 1 << 22;
    /// A year, so that sums of them cannot overflow.
    static constexpr std::chrono::nanoseconds kLongest = std::chrono::days(365);

    void get_one(std::string& text) {
        const ByteView view = sized();
        text.assign(view.begin(), view.end());
        if (strings_ == Strings::sentences) text = as_sentence(std::move(text));
    }
    void get_one(Attribute& attribute) { std::ranges::copy(raw(attribute.bytes.size()), attribute.bytes.begin()); }
    void get_one(WallTime& time) {
        time = WallTime(std::chrono::milliseconds(number(kLatest.time_since_epoch().count())));
    }
    void get_one(std::chrono::nanoseconds& length) {
        length = std::min(std::chrono::nanoseconds(number(INT64_MAX)), kLongest);
    }

    template <typename T>
    void get_one(T& value) {
        if constexpr (std::is_unsigned_v<T>) {
            value = static_cast<T>(number(std::numeric_limits<T>::max()));
        } else if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(number(UINT8_MAX));
        } else if constexpr (kIsA<T, std::optional>) {
            if (take<bool>()) value = take<typename T::value_type>();
        } else if constexpr (kIsA<T, std::shared_ptr>) {
            using Pointee = std::remove_const_t<typename T::element_type>;
            if (take<bool>()) value = std::make_shared<Pointee>(take<Pointee>());
        } else if constexpr (requires { sizeof(std::tuple_size<T>); }) {
            std::apply([&](auto&... each) { this->get(each...); }, value);
        } else if constexpr (requires { typename T::mapped_type; }) {
            for (std::size_t left = count(); left > 0; --left) get_one(value[take<typename T::key_type>()]);
        } else if constexpr (requires { value.begin(); }) {
            for (std::size_t left = count(); left > 0; --left)
                value.insert(value.end(), take<typename T::value_type>());
        } else {
            get(fields_of(Layout{}, value));
        }
    }

    ByteView rest_;
    Strings strings_;
};

template <typename... Values>
Bytes packed(const Values&... values) {
    Packer packer;
    packer.put(values...);
    return std::move(packer.bytes);
}

}  // namespace weft::history
