# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Toolchain
    # One version of one gem, ready to be loaded: a release, or a gem in a checkout.
    class InstalledGem < Support::Value
      # As Worker::Tools::GemRecord makes it.
      attr_reader :record #: Worker::gem_record
      # Only for a gem in a checkout.
      attr_reader :revision #: Revision?

      #: (Worker::gem_record, ?Revision?) -> void
      def initialize(record, revision = nil)
        super(record:, revision:)
      end

      #: () -> String
      def name = record[:name]

      #: () -> String
      def version = record[:version]

      #: () -> String
      def folder = record[:folder]

      #: () -> Array[String]
      def load_path = record[:load_path]

      # The versions that it needs of each of its runtime dependencies.
      #: () -> Hash[String, Array[String]]
      def requirements = record[:requirements]

      # The scripts that build its extensions, such as ext/parser/extconf.rb.
      #: () -> Array[String]
      def extensions = record[:extensions]

      # Whether it is part of Ruby's own library.
      #: () -> bool
      def default? = record[:default]

      # Such as "json 2.7.2".
      #: () -> String
      def to_s = "#{name} #{version}"

      #: () -> String
      def full_name = "#{name}-#{version}"

      # The version, or for a checkout the digest of its code.
      #: () -> String
      def content = revision&.content || version

      #: (Array[String]) -> bool
      def satisfies?(requirement) = Gem::Requirement.new(*requirement).satisfied_by?(Gem::Version.new(version))

      #: (String) -> bool
      def holds?(file) = load_path.any? { |path| file.start_with?("#{path}/") }

      # What `require` can find here, such as json/ext/generator.so.
      #: () -> Array[String]
      def features = load_path.flat_map { |path| Dir.glob("**/*.{rb,so,bundle}", base: path) }
    end
  end
end
