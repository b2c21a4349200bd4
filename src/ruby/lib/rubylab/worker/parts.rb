# frozen_string_literal: true

require_relative "reflection"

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
        @ancestor_names.compare_by_identity
      end

      # The text of a value without parts, or the shape of one that has some.
      #: (untyped) -> (String | Shape)
      def of(value)
        case value
        when String then quote(String.new(value))
        when Float then value.finite? && value == value.to_i ? value.to_i.to_s : value.to_s
        when Symbol then ":#{quote(value.to_s)}"
        when nil, true, false, Integer then value.inspect
        when Array then Shape.new("", :list, Array.new(value))
        when Hash then Shape.new("", :pairs, Reflection.call(Hash, :flatten, value))
        when Object then of_object(value, Reflection.name_of(Reflection.class_of(value)).to_s.b)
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
        kinds = ancestor_names(Reflection.class_of(object))
        members = members_of(object, kinds)
        return Shape.new(name, :pairs, members) if members
        return Shape.new(name, :members, object.to_a) if kinds.include?("Set")
        return "#{name}(#{object.to_r})" if kinds.include?("Time")
        return opaque(name) if !(kinds & OPAQUE).empty? && !kinds.include?("Enumerator::ArithmeticSequence")
        return Shape.new(name, :list, [object.string]) if name == "StringIO"
        return "#{name}(#{Reflection.name_of(object)})" if kinds.include?("Module")

        variables = Reflection.variables_of(object)
        variables.empty? ? inspected(object, name) : Shape.new(name, :pairs, variables.flatten)
      end

      #: (Class) -> Array[String?]
      def ancestor_names(kind)
        @ancestor_names[kind] ||= Reflection.call(Module, :ancestors, kind).map { |each| Reflection.name_of(each) }
      end

      # The names and values of a Struct or a Data, in turn.
      #: (untyped, Array[String?]) -> Array[untyped]?
      def members_of(object, kinds)
        owner = ("Data" if RUBY_VERSION >= "3.2" && kinds.include?("Data")) || ("Struct" if kinds.include?("Struct"))
        Reflection.call(Object.const_get(owner), :to_h, object).flatten if owner
      end

      # An object from a C extension keeps its state where only `inspect` may show it. Marshal refuses just those.
      #: (untyped, String) -> String
      def inspected(object, name)
        inspection = Reflection.call(Kernel, :method, object, :inspect)
        shown = inspection.arity.positive? ? Reflection.call(Kernel, :to_s, object) : inspection.call
        text = shown.b.gsub(/0x\h{6,}/n, "")
        has_class_only = !name.empty? && Reflection.call(Kernel, :singleton_methods, object).empty?
        Marshal.dump(object) if text =~ NOTHING_SHOWN && has_class_only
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
