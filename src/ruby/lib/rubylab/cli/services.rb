# frozen_string_literal: true

require_relative "../hunting/ground"
require_relative "../notebook/analysis"
require_relative "../notebook/progress_bar"
require_relative "../processes/link"
require_relative "../secrets"
require_relative "../suites/ground"
require_relative "../support/paths"
require_relative "../toolchain/gems/catalogue"
require_relative "doctor"
require_relative "hunt_request"
require_relative "measurement"
require_relative "search"
require_relative "snippets"
require_relative "study_file"
require_relative "suite_request"
require_relative "variations"

module Rubylab
  module CLI
    # What the Python package may ask of the gem. `options` are the flags of its command, by their names.
    class Services
      # @rbs @search: Search?
      # @rbs @hunt: Hunting::Ground?
      # @rbs @suite: Suites::Ground?

      NAMES = %w[measure time profile start_search probe start_hunt start_suite releases redact folders
                 doctor].freeze #: Array[String]

      # Answers until the package closes the link. Its death in the middle of a call ends that as Ctrl-C does.
      #: (Integer) -> Integer
      def self.serve(descriptor)
        socket = IO.new(descriptor).tap { |io| io.close_on_exec = io.sync = true }
        services = new
        link = Processes::Link.new(socket, services) { Process.kill("INT", Process.pid) }
        Notebook::Analysis.use(link)
        link.serve
        0
      rescue Interrupt, Processes::Link::Closed
        # The package has had the same signal, or is gone.
        0
      ensure
        services&.close
      end

      #: () -> void
      def initialize
        @search = @hunt = @suite = nil
      end

      #: (String, json_object) -> untyped
      def answer(name, arguments)
        hunt = @hunt
        suite = @suite
        return hunt.answer(name, arguments) if hunt && Hunting::Ground::NAMES.include?(name)
        return suite.answer(name, arguments) if suite && Suites::Ground::NAMES.include?(name)
        raise ArgumentError, "there is no service #{name.inspect}" unless NAMES.include?(name)

        __send__(name, **arguments)
      end

      #: () -> void
      def close = [@search, @hunt, @suite].compact.each(&:close)

      private

      #: (file: String, options: options, arguments: Array[String]) -> String
      def measure(file:, options:, arguments:) = Measurement.new(options, arguments).call(file)

      #: (codes: Array[String], options: options, output: String) -> String
      def time(codes:, options:, output:)
        Snippets.new(options).measure(codes, output)
        output
      end

      #: (file: String, options: options, arguments: Array[String], output: String) -> String
      def profile(file:, options:, arguments:, output:)
        study = StudyFile.new(file, Notebook::ProgressBar.for_here).study(Variations.new(options, arguments))
        study.profile(options[:benchmark], to: output, **options.slice(:seconds)).path
      end

      #: (file: String, options: options, arguments: Array[String]) -> nil
      def start_search(file:, options:, arguments:)
        @search = Search.new(file, options, arguments)
        nil
      end

      #: (**untyped) -> Hash[String, String]
      def probe(**wanted) = (@search || raise(ArgumentError, "no search was started")).probe(**wanted) # steep:ignore

      #: (codes: Array[String], names: Array[String]?, options: options) -> nil
      def start_hunt(codes:, names:, options:)
        @hunt = HuntRequest.ground(codes, names, options)
        nil
      end

      #: (command: command?, options: options) -> nil
      def start_suite(command:, options:)
        @suite = SuiteRequest.ground(command, options)
        nil
      end

      #: (gem: String) -> Array[json_object]
      def releases(gem:)
        Toolchain::Catalogue.releases(gem).map { |version| { version: version.to_s, early: version.prerelease? } }
      end

      #: (words: Array[String]) -> Array[String]
      def redact(words:) = words.map { |word| Secrets.hide(word) }

      #: () -> json_object
      def folders = { cache: Support::Paths.cache, data: Support::Paths.data }

      #: () -> Array[String]
      def doctor = Doctor.findings
    end
  end
end
