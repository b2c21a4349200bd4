# frozen_string_literal: true

module Rubylab
  module Worker
    # Stands in for the `x` of `Benchmark.ips { |x| ... }`. It collects reports, and times and writes nothing.
    class IpsJob
      # What `Benchmark.ips` returns, for scripts that go on to read it.
      Report = Struct.new(:entries, :data) # rubocop:disable Lint/StructNewOverride -- the gem's own names

      DEFAULT_WARMUP = 2
      DEFAULT_TIME = 5

      attr_reader :reports #: Array[[String, untyped]]
      attr_accessor :time, :warmup, :iterations, :stats, :confidence, :suite, :quiet #: untyped

      # Prepended, so that it still wins where the script's own bundle loads the real gem.
      #: () { (IpsJob) -> void } -> void
      def self.install(&on_job)
        $LOAD_PATH.unshift(File.expand_path("stand_ins", __dir__))
        Object.const_set(:Benchmark, Module.new) unless Object.const_defined?(:Benchmark)
        front = Module.new #: untyped
        front.send(:define_method, :ips) { |*arguments, &block| IpsJob.collect(arguments, block, on_job) }
        front.send(:define_method, :compare) { |*| nil }
        Object.const_get(:Benchmark).singleton_class.prepend(front)
      end

      #: (Array[untyped], untyped, ^(IpsJob) -> void) -> untyped
      def self.collect(arguments, block, on_job)
        job = new
        job.config(arguments.first.is_a?(Hash) ? arguments.first : { time: arguments[0], warmup: arguments[1] })
        block.call(job)
        on_job.call(job)
        nothing = [] #: Array[untyped]
        Report.new(nothing, nothing)
      end

      #: () -> void
      def initialize
        @reports = []
      end

      #: (?untyped, ?untyped) ?{ () -> untyped } -> IpsJob
      def report(label = "", source = nil, &block)
        raise ArgumentError, "report #{label.inspect} needs a block or a string, not both" if block.nil? == source.nil?

        @reports << [label.to_s, source || block]
        self
      end
      alias item report

      #: (options) -> void
      def config(options)
        @time = options[:time] || @time
        @warmup = options[:warmup] || @warmup
      end

      # The time that the script would spend on each report, if it says so.
      #: () -> number?
      def seconds
        (@time || DEFAULT_TIME) + (@warmup || DEFAULT_WARMUP) if @time || @warmup
      end

      #: (*untyped) -> void
      def compare!(*); end
      alias save! compare!
      alias hold! compare!
      alias json! compare!
    end
  end
end
