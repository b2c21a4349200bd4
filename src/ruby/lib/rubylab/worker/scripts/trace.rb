# frozen_string_literal: true

require_relative "../canonical"
require_relative "../counters"
require_relative "../guard"
require_relative "../named_values"
require_relative "../probe"
require_relative "../sketch"
require_relative "../stopwatch"
require_relative "single_call"

module Rubylab
  module Worker
    module Scripts
      # What one call of a report found and did. Two of these show whether it needs the reports before it, and whether
      # a second call does the same work as the first.
      module Trace
        MAX_NODES = 400_000
        # A first call allocates the VM's caches, and runs on cold ones of the processor.
        STRAY_OBJECTS = 50
        STRAY_SHARE = 0.01
        MAX_TIME_FACTOR = 2
        STRAY_NS = 500_000
        # An entry for each method or mixin that a report has defined.
        DEFINED = [] #: Array[true] # rubocop:disable Style/MutableConstant

        #: () -> void
        def self.install
          Guard.intercept(Module, %i[method_added prepend_features append_features], self, :defining)
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.defining(_owner, _arguments)
          DEFINED << true if Thread.current[:rubylab_in_report]
          yield
        end

        # Makes the call. `path` is the script's.
        #: (Entry, String, bytes: bool) -> script_trace
        def self.of(entry, path, bytes:)
          values = NamedValues.in(entry.scope, File.binread(path)).select { |_, value| Canonical.data?(value) }
          input = Canonical.new(values, MAX_NODES).text
          state = [Probe.jit, DEFINED.size, GC.disable.tap { |was_off| GC.enable unless was_off }] #: Array[Object?]
          value = nil
          call = entry.one_call
          cost = SingleCall.measure(bytes: bytes) { value = watching { call.call } }
          objects, cpu_ns, wall_ns = cost[:reading].values_at(:allocations, :cpu_ns, :wall_ns)
          work_ns = [(cpu_ns || wall_ns).to_i - Stopwatch.chance_gc_ns(cost[:reading]), 0].max
          { input: input, output: Canonical.new(value, MAX_NODES).text, state: state, bytes: cost[:bytes].to_i,
            objects: objects.to_i, cpu_ns: work_ns }
        end

        # Whether the two calls found the same and cost about the same.
        #: (script_trace, script_trace) -> bool
        def self.alike?(one, other)
          objects, bytes, times = %i[objects bytes cpu_ns].map { |name| [one[name], other[name]].minmax } #: [[Integer, Integer], [Integer, Integer], [Integer, Integer]]
          one[:input] == other[:input] && one[:state] == other[:state] && near?(objects, STRAY_OBJECTS) &&
            near?(bytes, 0) && times.last <= (MAX_TIME_FACTOR * times.first) + STRAY_NS
        end

        # Calls it twice.
        #: (Entry, String, bytes: bool) -> bool
        def self.repeats?(entry, path, bytes:)
          looks = Array.new(2) do
            sketches = NamedValues.in(entry.scope, File.binread(path)).values.map { |value| Sketch.new(value) }
            [of(entry, path, bytes: bytes), sketches.map { |sketch| [sketch.size, sketch.digest] }]
          end #: Array[[script_trace, Object]]
          looks.fetch(0).last == looks.fetch(1).last && alike?(looks.fetch(0).first, looks.fetch(1).first)
        end

        # What the block defines counts as a report's doing.
        #: [Outcome] () { () -> Outcome } -> Outcome
        def self.watching
          outer = Thread.current[:rubylab_in_report]
          Thread.current[:rubylab_in_report] = true
          yield
        ensure
          Thread.current[:rubylab_in_report] = outer
        end

        #: ([Integer, Integer], Integer) -> bool
        def self.near?(ends, stray)
          ends.last - ends.first <= stray + (STRAY_SHARE * ends.last)
        end
        private_class_method :near?
      end
    end
  end
end
