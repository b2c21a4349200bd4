# frozen_string_literal: true

require "set"
require_relative "refusal"

module Rubylab
  module Capture
    # The data that goes to a worker, as one Marshal stream, so that an object with two names stays one object.
    #
    # Marshal forgets what was frozen, and refuses a Proc or a Mutex. The stream lists the frozen objects, and the
    # slots into which the worker is to put a Proc or a new Mutex.
    class Values
      # @rbs @collector: _Collector
      # @rbs @roots: Array[untyped]
      # @rbs @labels: Array[String]
      # @rbs @seen: Set[untyped]
      # @rbs @frozen: Array[untyped]
      # @rbs @slots: Array[Worker::slot]
      # @rbs @replaced: Set[Proc | Mutex]

      MAX_BYTES = 256 << 20
      # An object may have redefined these, or be a BasicObject.
      ASK = %i[class frozen? instance_variables instance_variable_get singleton_methods singleton_class]
            .to_h { |name| [name, Kernel.instance_method(name)] }.freeze #: Hash[Symbol, UnboundMethod]

      # The collector is told of each module and each Proc that the data holds.
      #: (_Collector) -> void
      def initialize(collector)
        @collector = collector
        @roots = []
        @labels = []
        @seen = Set.new.compare_by_identity
        @replaced = Set.new.compare_by_identity
        @frozen = []
        @slots = []
      end

      # Returns the value's place among those that the worker loads.
      #: (untyped, String) -> Integer
      def add(value, label)
        index = @roots.size
        @roots << value
        @labels << label
        pending = [] #: Array[[untyped, bool]]
        meet(value, [@roots, :element, index], pending)
        visit(*pending.pop, pending) until pending.empty? # steep:ignore
        index
      end

      #: () -> String
      def dump
        bytes = without_procs { marshal }
        return bytes if bytes.bytesize <= MAX_BYTES

        raise Refusal, "its data is larger than the limit of #{MAX_BYTES >> 20} MiB. #{Refusal::IN_SETUP}"
      end

      private

      #: (untyped, Symbol, *Symbol) -> untyped
      def ask(object, question, *arguments) = ASK.fetch(question).bind_call(object, *arguments)

      # `slot` is nil for a place that a worker cannot write to. `dumped` is false inside an object that has its own
      # way to be marshalled, which may leave out whatever it holds.
      #: (untyped, [untyped, Symbol, untyped]?, Array[[untyped, bool]], ?dumped: bool) -> void
      def meet(value, slot, pending, dumped: true)
        case value
        when Integer, Float, Symbol, nil, true, false then nil
        when Module then @collector.module_met(value)
        when Proc, Mutex then replace(value, slot) if dumped
        else pending << [value, dumped] if @seen.add?(value)
        end
      end

      #: (Proc | Mutex, [untyped, Symbol, untyped]?) -> void
      def replace(value, slot)
        raise Refusal, "it holds a #{value.class} as a key or a member. #{Refusal::IN_SETUP}" unless slot

        holder, kind, key = slot
        @replaced << value
        replacement = value.is_a?(Proc) ? @collector.proc_met(value) : [:mutex, @replaced.to_a.index(value)]
        @slots << [holder, kind, key, replacement]
      end

      #: (untyped, bool, Array[[untyped, bool]]) -> void
      def visit(object, dumped, pending)
        type = ask(object, :class)
        @frozen << object if dumped && ask(object, :frozen?)
        variables = ask(object, :instance_variables)
        return if type == String && variables.empty?

        meet_modules(object, type)
        dumped &&= %i[marshal_dump _dump].none? { type.method_defined?(_1) || type.private_method_defined?(_1) }
        variables.each do |name|
          meet(ask(object, :instance_variable_get, name), [object, :variable, name], pending, dumped:)
        end
        each_part(object) { |part, slot| meet(part, slot, pending, dumped:) }
      end

      #: (untyped, Class) -> void
      def meet_modules(object, type)
        @collector.object_met(type)
        @collector.module_met(type)
        return if ask(object, :singleton_methods).empty?

        (ask(object, :singleton_class).included_modules - type.included_modules).each { @collector.module_met(_1) }
      end

      #: (untyped) { (untyped, [untyped, Symbol, untyped]?) -> void } -> void
      def each_part(object, &)
        case object
        when Array then object.each_with_index { |part, index| yield part, [object, :element, index] }
        when Hash then each_entry(object, &)
        when Struct then object.each_pair { |name, part| yield part, [object, :element, name] }
        when Set then object.each { |part| yield part, nil }
        when Range then [object.begin, object.end].each { |part| yield part, nil }
        when data_class then object.to_h.each_value { |part| yield part, nil }
        end
      end

      #: () -> Class?
      def data_class = RUBY_VERSION >= "3.2" ? Object.const_get(:Data) : nil

      #: (Hash[untyped, untyped]) { (untyped, [untyped, Symbol, untyped]?) -> void } -> void
      def each_entry(hash)
        hash.each_pair do |key, part|
          # A Hash freezes its String keys by itself.
          yield key, nil unless String === key # rubocop:disable Style/CaseEquality
          yield part, [hash, :element, key]
        end
        return yield(hash.default, nil) unless hash.default_proc
        raise Refusal, "it holds a frozen Hash with a default block. #{Refusal::IN_SETUP}" if hash.frozen?

        yield hash.default_proc, [hash, :default, nil]
      end

      # For the length of the block, Marshal writes nothing for the Procs and Mutexes that have a slot.
      #: () { () -> String } -> String
      def without_procs
        replaced = @replaced
        hashes = @slots.filter_map { |holder, kind| holder if kind == :default }
        defaults = hashes.zip(hashes.map(&:default_proc))
        hashes.each { |hash| hash.default_proc = nil }
        [Proc, Mutex].each do |type|
          dump = ->(object) { replaced.include?(object) ? "" : raise(TypeError, "it holds a #{type}") }
          type.define_method(:_dump) { |_depth| dump.call(self) }
        end
        yield
      ensure
        [Proc, Mutex].each { |type| type.remove_method(:_dump) if type.method_defined?(:_dump) }
        defaults&.each { |hash, block| hash.default_proc = block }
      end

      #: () -> String
      def marshal
        Marshal.dump([@roots, @slots, @frozen])
      rescue TypeError, SystemStackError => e
        failures = @roots.zip(@labels).filter_map { |value, label| failure(value, label.to_s) }
        raise Refusal, "#{failures.empty? ? e.message : failures.join("; ")}. #{Refusal::IN_SETUP}"
      end

      #: (untyped, String) -> String?
      def failure(value, label)
        Marshal.dump(value)
        nil
      rescue TypeError, SystemStackError => e
        reason = e.message.sub(/\A(no _dump_data is defined for class|instance of|can't dump) (\S+)( needed)?\z/,
                               'it is or holds an object of class \2')
        reason = "#{reason}, since its class was defined again after it was made" if reason.include?("be referred to")
        "#{label} cannot be copied, as #{reason}"
      end
    end
  end
end
