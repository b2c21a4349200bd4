# frozen_string_literal: true

module Rubylab
  module Worker
    # Takes one value apart, in the same way in every Ruby. It notes the kinds of value that it cannot see into.
    class Parts
      # @rbs @ancestor_names: Hash[Module, Array[String?]]

      # These hold code, or a place in a stream, that no method will show without running or moving it.
      OPAQUE = %w[Enumerator Proc Method UnboundMethod Binding Thread Fiber IO].freeze #: Array[String]
      NOTHING_SHOWN = /\A#<[\w:#<>]*>\z/n.freeze #: Regexp

      # A container. With the order :pairs, its items are keys and values in turn. With :members or :pairs, the order
      # of its entries does not count.
      class Shape
        attr_reader :label #: String
        attr_reader :order #: Symbol
        attr_reader :items #: Array[untyped]

        #: (String, Symbol, Array[untyped]) -> void
        def initialize(label, order, items)
          @label = label
          @order = order
          @items = items
        end
      end

      attr_reader :opaque_classes #: Array[String]

      # As for `==`, the encoding matters only outside ASCII.
      #: (String) -> bool
      def self.plain?(string)
        string.encoding == Encoding::UTF_8 || string.ascii_only?
      end

      #: () -> void
      def initialize
        @opaque_classes = []
        @ancestor_names = {}
      end

      # The text of a value without parts, or the shape of one that has some.
      #: (untyped) -> (String | Shape)
      def of(value)
        case value
        when String then quote(value)
        when Float then value.finite? && value == value.to_i ? value.to_i.to_s : value.to_s
        when Symbol then ":#{quote(value.to_s)}"
        when nil, true, false, Integer then value.inspect
        when Array then Shape.new("", :list, value)
        when Hash then Shape.new("", :pairs, value.flatten)
        when Object then of_object(value, value.class.name.to_s.b)
        else opaque("BasicObject")
        end
      end

      private

      #: (String) -> String
      def quote(string)
        bytes = string.b
        bytes = bytes.gsub('"', '""') if bytes.include?('"')
        Parts.plain?(string) ? "\"#{bytes}\"" : "\"#{bytes}\" in #{string.encoding.name}"
      end

      #: (untyped, String) -> (String | Shape)
      def of_object(object, name)
        kinds = @ancestor_names[object.class] ||= object.class.ancestors.map(&:name)
        return Shape.new(name, :pairs, object.each_pair.to_a.flatten(1)) if object.is_a?(Struct)
        return Shape.new(name, :pairs, object.to_h.flatten) if kinds.include?("Data") && RUBY_VERSION >= "3.2"
        return Shape.new(name, :members, object.to_a) if kinds.include?("Set")
        return "#{name}(#{object.to_r})" if object.is_a?(Time)
        return opaque(name) if !(kinds & OPAQUE).empty? && !kinds.include?("Enumerator::ArithmeticSequence")
        return Shape.new(name, :list, [object.string]) if name == "StringIO"

        variables = object.is_a?(Module) ? [] : object.instance_variables #: Array[Symbol]
        return inspected(object, name) if variables.empty?

        Shape.new(name, :pairs, variables.flat_map { |variable| [variable, object.instance_variable_get(variable)] })
      end

      # An object from a C extension keeps its state where only `inspect` may show it. Marshal refuses just those.
      #: (untyped, String) -> String
      def inspected(object, name)
        text = object.inspect.b.gsub(/0x\h{6,}/n, "")
        Marshal.dump(object) if text =~ NOTHING_SHOWN && !name.empty? && object.singleton_methods.empty?
        "#{name}(#{text})"
      rescue TypeError
        opaque(name)
      end

      #: (String) -> String
      def opaque(name)
        @opaque_classes |= [name]
        "a #{name}"
      end
    end
  end
end
