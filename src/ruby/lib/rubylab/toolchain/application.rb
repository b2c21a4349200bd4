# frozen_string_literal: true

require "fileutils"
require_relative "sources/file_kinds"

module Rubylab
  module Toolchain
    # What an application's own files say about how it is to run.
    class Application
      SCHEMAS = "db/*{schema.rb,structure.sql}"

      attr_reader :checkout #: Checkout
      # Every variant gets the working copy's database, which is the wrong one for a commit with another schema.
      attr_reader :differing_schema #: String?

      #: (Checkout) -> void
      def initialize(checkout)
        @checkout = checkout
        @differing_schema = find_differing_schema
      end

      # The Ruby that a version manager would choose in this folder.
      #: () -> String?
      def ruby_version
        version = read(".ruby-version")[/\A\s*(?:ruby-)?([\w.-]+)/, 1] || read(".tool-versions")[/^ruby\s+(\S+)/, 1]
        version unless version == "system"
      end

      private

      #: () -> String?
      def find_differing_schema
        Dir.glob(SCHEMAS, base: checkout.folder).find do |name|
          ours = File.join(checkout.folder, name)
          theirs = checkout.original(ours).to_s
          File.file?(theirs) && !FileUtils.identical?(ours, theirs) && borrows_database?
        end
      end

      #: () -> bool
      def borrows_database?
        tree = checkout.working
        tree.nil? || tree.code.none? { |name| FileKinds.sqlite?(File.join(tree.root, name)) }
      end

      #: (String) -> String
      def read(name) = checkout.nearest(name)&.then { |path| File.read(path).scrub }.to_s
    end
  end
end
