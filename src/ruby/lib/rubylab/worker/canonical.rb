# frozen_string_literal: true

module Rubylab
  module Worker
    # Writes a value as text that is the same in every Ruby when the values are equal, so that processes which share
    # no objects can compare results. `inspect` and Marshal both change between versions.
    class Canonical
      # @rbs @ancestors: Hash[untyped, true]
      # @rbs @seen: Hash[untyped, true]
      # @rbs @revisits: Integer

      # Linked objects can have more paths through them than could ever be written.
      MAX_DEPTH = 120
      MAX_REVISITS = 20_000

      #: (untyped) -> String
      def self.text(value)
        new.write(value)
      end

      #: (untyped) -> bool
      def self.data?(value)
        case value
        when String, Symbol, Numeric, Array, Hash, Struct, Range then true
        else false
        end
      end

      #: (untyped) -> Integer
      def self.size(value)
        Marshal.dump(value).bytesize
      rescue TypeError, SystemStackError
        text(value).bytesize
      end

      #: () -> void
      def initialize
        @ancestors = {}
        @ancestors.compare_by_identity
        @seen = @ancestors.dup
        @revisits = 0
      end

      #: (untyped) -> String
      def write(value)
        case value
        when String then quote(value)
        when Float then value.finite? && value == value.to_i ? value.to_i.to_s : value.to_s
        when Symbol then ":#{quote(value.to_s)}"
        when nil, true, false, Integer then value.inspect
        else follow?(value) ? descend(value) : "(...)"
        end
      end

      private

      #: (untyped) -> bool
      def follow?(value)
        return false if @ancestors.key?(value) || @ancestors.size > MAX_DEPTH
        return (@revisits += 1) < MAX_REVISITS if @seen.key?(value)

        @seen[value] = true
      end

      # As for `==`, the encoding matters only outside ASCII.
      #: (String) -> String
      def quote(string)
        bytes = string.b
        bytes = bytes.gsub('"', '""') if bytes.include?('"')
        plain = string.encoding == Encoding::UTF_8 || string.ascii_only?
        plain ? "\"#{bytes}\"" : "\"#{bytes}\" in #{string.encoding.name}"
      end

      #: (untyped) -> String
      def descend(value)
        @ancestors[value] = true
        case value
        when Array then "[#{value.map { |item| write(item) }.join(", ")}]"
        when Hash then "{#{value.map { |key, item| "#{write(key)} => #{write(item)}" }.sort.join(", ")}}"
        when Object then describe(value)
        else "a BasicObject"
        end
      ensure
        @ancestors.delete(value)
      end

      #: (untyped) -> String
      def describe(object)
        "#{object.class.name.to_s.b}(#{contents(object)})"
      end

      #: (untyped) -> String
      def contents(object)
        return write(object.to_h) if object.is_a?(Struct)
        return object.to_r.to_s if object.is_a?(Time)
        return object.map { |item| write(item) }.sort.join(", ") if defined?(Set) && object.is_a?(Set)

        names = object.instance_variables
        return object.inspect.b.gsub(/0x\h{6,}/n, "") if names.empty? || object.is_a?(Module)

        write(names.map { |name| [name, object.instance_variable_get(name)] }.to_h)
      end
    end
  end
end
