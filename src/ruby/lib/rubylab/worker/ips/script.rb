# frozen_string_literal: true

require_relative "../own_library"
require_relative "forks"
require_relative "interface"

module Rubylab
  module Worker
    module Ips
      # Runs a benchmark-ips script as `ruby script.rb ARGS` would, with our Interface in place of the gem.
      class Script
        # @rbs @job: script_job
        # @rbs @pid: Integer

        #: (script_job) -> void
        def initialize(job)
          @job = job
          @pid = Process.pid
        end

        # Yields the report at the job's place, while the script is still inside its `Benchmark.ips`.
        #: () { (Entry) -> void } -> void
        def find
          place = @job[:place] || raise("this job names no report")
          forks = Forks.new(place[:forks])
          forks.install unless place[:forks].empty?
          run(->(_) {}) do |job|
            reached = forks.next_block.first == place[:block] && forks.path == place[:forks] && Process.pid == @pid
            index = reached ? index_of(job.list.map { |entry| entry.label.to_s }, place) : nil
            job.suite.replay(job, index)
            yield job.list.fetch(index) if index
          end
          raise "the script did not reach its Benchmark.ips block number #{place[:block] + 1} under this variant"
        end

        # Runs the script to its end. The block gets each job.
        #: (^(Array[Job]) -> void) { (Job) -> void } -> void
        def run(on_compare, &on_job)
          OwnLibrary.redirect(@job[:path], @job[:gems], @job[:own_folders]) unless @job[:gems].empty?
          Interface.install(on_compare, &on_job)
          install_inline_bundle
          $PROGRAM_NAME = @job[:path]
          ARGV.replace(@job[:arguments])
          open_data
          load @job[:path]
        ensure
          # A child that the script forked must not go on to answer the runner.
          exit!(0) if Process.pid != @pid
        end

        private

        # By its label, since a variant may have more reports or fewer. A label that holds a version differs under
        # each variant, and then only the place can tell.
        #: (Array[String], ips_place) -> Integer
        def index_of(labels, place)
          label = place[:labels].fetch(place[:report])
          earlier = place[:labels].first(place[:report]).count(label)
          index = labels.each_index.select { |at| labels[at].b == label.b }[earlier]
          index ||= place[:report] if labels.size == place[:labels].size
          index || raise("the script has no report #{label.inspect} under this variant")
        end

        #: () -> void
        def install_inline_bundle
          inline = @job[:inline]
          return unless inline

          require_relative "inline_bundle"
          InlineBundle.job = inline
        end

        # Ruby sets DATA only for the file that it was started with.
        #: () -> void
        def open_data
          offset = File.binread(@job[:path]).match(/^__END__\r?(\n|\z)/n)&.end(0)
          return unless offset

          data = File.new(@job[:path])
          data.seek(offset)
          Object.const_set(:DATA, data)
        end
      end
    end
  end
end
