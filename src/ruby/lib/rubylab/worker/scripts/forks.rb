# frozen_string_literal: true

module Rubylab
  module Worker
    module Scripts
      # Follows a script that forks a process for each block. A process is known by its `path`: the second child of the
      # first child is [0, 1].
      #
      # A worker's pid must be that of the code it times. So on the way to the `target` it does not fork, but goes on as
      # that child itself.
      class Forks
        # @rbs @target: Array[Integer]?
        # @rbs @children: Integer
        # @rbs @blocks: Integer
        # @rbs @position: Array[Integer]

        attr_reader :path #: Array[Integer]

        #: (Array[Integer]?) -> void
        def initialize(target)
          @target = target
          @position = []
          become([])
        end

        #: () -> void
        def install
          return unless Process.respond_to?(:fork)

          forks = self
          [Object, Kernel.singleton_class, Process.singleton_class].each do |owner|
            front = Module.new #: untyped
            front.send(:define_method, :fork) { |&block| forks.fork(block) { |child| super(&child) } } # steep:ignore
            front.send(:private, :fork) if owner == Object
            owner.prepend(front)
          end
        end

        # The number of the block that this process has come to, and where that stands among those of all processes.
        #: () -> [Integer, Array[Integer]]
        def next_block
          @blocks += 1
          [@blocks - 1, @position + [@blocks + @children]]
        end

        # The block does the real fork.
        #: (Proc?) { (Proc?) -> Integer? } -> Integer?
        def fork(work)
          child = path + [@children]
          @children += 1
          return go_on_as(child, work) if @target&.first(child.size) == child

          pid = yield(work && proc { become(child) && work.call })
          become(child) if pid.nil?
          pid
        end

        private

        #: (Array[Integer]) -> Forks
        def become(child)
          @position += [@blocks + @children] unless child.empty?
          @path = child
          @children = @blocks = 0
          self
        end

        #: (Array[Integer], Proc?) -> nil
        def go_on_as(child, work)
          become(child)
          return unless work

          work.call
          raise "the script's child process did not reach its block of reports under this variant"
        end
      end
    end
  end
end
