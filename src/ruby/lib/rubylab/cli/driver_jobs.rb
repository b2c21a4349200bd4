# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  module CLI
    # Reads what benchmark-driver is to run, from its YAML or from the same fields as a script gave them.
    class DriverJobs
      # @rbs @path: String
      # @rbs @document: Hash[String, untyped]

      # The runners that time a job or take its memory. Any other reads figures from a command's output.
      TYPES = %w[ips time block once memory].freeze #: Array[String]
      SHARED = { "prelude" => String, "teardown" => String, "loop_count" => Integer,
                 "required_ruby_version" => Object }.freeze #: Hash[String, Class]
      OF_A_FILE = SHARED.merge("type" => String, "benchmark" => Object, "contexts" => Array,
                               "executables" => Array).freeze #: Hash[String, Class]
      OF_A_JOB = SHARED.merge("name" => Object, "script" => String).freeze #: Hash[String, Class]
      OF_A_CONTEXT = { "name" => Object, "prelude" => String, "gems" => Hash, "require" => Object }.freeze #: Hash[String, Class]

      # The one block of a YAML file.
      #: (String, String) -> Worker::script_block
      def self.block_of(path, text)
        require "yaml"
        document = YAML.safe_load(text.delete_prefix("\uFEFF"), aliases: true, permitted_classes: [Symbol])
        forks = [] #: Array[Integer]
        block = { tool: :driver, position: [0], forks:, block: 0, printed: 0 } #: untyped
        block.merge(new(path, document).fields)
      rescue Psych::Exception => e
        raise Error, "#{path} is not valid YAML: #{e.message.delete_prefix("(<unknown>): ")}"
      end

      #: (String, untyped) -> void
      def initialize(path, document)
        @path = path
        type = document["type"] if document.is_a?(Hash)
        if type && !TYPES.include?(type)
          raise Error, "#{path} has `type: #{type}`, and we take only #{TYPES.join(", ")}. Run it with " \
                       "benchmark-driver, and give the output to `rubylab compare`"
        end

        @document = checked(document, OF_A_FILE, "the file")
      end

      # Those that it adds to a block.
      #: () -> options
      def fields
        listed = listed_jobs
        raise Error, "#{@path} has no job under `benchmark:`" if listed.empty?

        has_teardown = [@document, *listed].any? { |part| part["teardown"].to_s.match?(/\S/) }
        { labels: listed.map { |job| job.fetch("name", job["script"]).to_s }, jobs: listed.map { |job| job_of(job) },
          contexts:, ignored: has_teardown ? ["teardown"] : [],
          metric: ("peak_memory" if @document["type"] == "memory") }
      end

      private

      #: (untyped, Hash[String, Class], String) -> Hash[String, untyped]
      def checked(given, types, subject)
        raise Error, "#{@path}: #{subject} must be a mapping, with keys such as `prelude:`" unless given.is_a?(Hash)

        given.compact.each do |key, value|
          type = types.fetch(key) { raise Error, "#{@path}: #{subject} has `#{key}:`, which benchmark-driver lacks" }
          raise Error, "#{@path}: `#{key}:` of #{subject} must be of class #{type}" unless value.is_a?(type)
        end
      end

      #: () -> Array[Hash[String, untyped]]
      def listed_jobs
        given = @document["benchmark"]
        jobs = given.is_a?(Hash) ? given.map { |name, script| { "name" => name, "script" => script } } : Array(given)
        jobs.map do |job|
          # YAML reads code such as `1` or `true` as another type.
          fields = job.is_a?(Hash) ? job : { "script" => job }
          raise Error, "#{@path}: the job #{fields["name"].to_s.inspect} has no script" if fields["script"].nil?

          checked(fields.merge("script" => fields["script"].to_s), OF_A_JOB, "a job")
        end
      end

      #: (Hash[String, untyped]) -> Worker::driver_job
      def job_of(job)
        own = @document.merge(job)
        { prelude: [@document["prelude"], job["prelude"]].compact.join("\n"), code: job.fetch("script"),
          passes: own["loop_count"], ruby: own["required_ruby_version"]&.to_s }
      end

      #: () -> Array[driver_context]
      def contexts
        rubies = @document["executables"].to_a.map do |executable|
          ruby, *flags = executable.fetch("command")
          { name: executable.fetch("name"), prelude: "", options: { ruby:, flags: } } #: driver_context
        end
        rubies + @document["contexts"].to_a.map { |given| context_of(checked(given, OF_A_CONTEXT, "a context")) }
      end

      #: (Hash[String, untyped]) -> driver_context
      def context_of(given)
        gems = given["gems"].to_h.transform_values(&:to_s)
        requires = given.fetch("require", true) ? gems.keys.map { |name| "require #{name.dump}\n" } : [] #: Array[String]
        name = given["name"] || gems.first&.join(" ") or raise Error, "#{@path}: a context needs `name:` or `gems:`"
        { name: name.to_s, prelude: [*requires, given["prelude"]].join, options: gems.empty? ? {} : { gems: } }
      end
    end
  end
end
